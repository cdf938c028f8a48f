import { Box, Button, Group, Progress, Text } from "@mantine/core";

interface Props {
  fraction: number;
  message: string;
  onCancel?: () => void;
}

export function JobProgress({ fraction, message, onCancel }: Props) {
  return (
    <Group wrap="nowrap">
      <Box flex={1} miw={0}>
        <Text role="status" mb={4}>
          {message}
        </Text>
        <Progress value={100 * fraction} size="sm" aria-label="Progress" transitionDuration={300} />
      </Box>
      {onCancel && (
        <Button variant="default" size="xs" onClick={onCancel}>
          Cancel
        </Button>
      )}
    </Group>
  );
}
