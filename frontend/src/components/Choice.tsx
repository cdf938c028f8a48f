import { Group, SegmentedControl, Text } from "@mantine/core";

interface Props<Value extends string> {
  label: string;
  /** From each value to its label. */
  options: Partial<Record<Value, string>>;
  value: Value;
  onChange: (value: Value) => void;
}

/** A labelled switch between a few values, for toolbars. */
export function Choice<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  return (
    <Group gap={6} wrap="nowrap">
      <Text size="xs" c="dimmed" aria-hidden>
        {label}
      </Text>
      <SegmentedControl
        size="xs"
        bg="gray.2"
        aria-label={label}
        transitionDuration={0}
        data={Object.entries(options).map(([key, text]) => ({ value: key, label: String(text) }))}
        value={value}
        onChange={(key) => onChange(key as Value)}
      />
    </Group>
  );
}
