import {
  Checkbox,
  type InputWrapperProps,
  NativeSelect,
  SimpleGrid,
  Tabs,
  Textarea,
  TextInput,
} from "@mantine/core";
import { useState } from "react";

import type { Schemas } from "@/api/client";
import { splitNames } from "@/components/format";
import { type Entered, NumberField } from "@/components/NumberField";

type Option = Schemas["Option"];
type Values = Record<string, unknown>;

/** A field for each of the server's options, so that a new option needs no change here. */
export function SettingsForm(props: {
  options: Option[];
  values: Values;
  onChange: (values: Values) => void;
}) {
  const { options, values, onChange } = props;
  const groups = [...new Set(options.map((option) => option.group))];
  return (
    <Tabs defaultValue={groups[0]} keepMounted={false}>
      <Tabs.List aria-label="Groups of settings">
        {groups.map((group) => (
          <Tabs.Tab key={group} value={group}>
            {group}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {groups.map((group) => (
        <Tabs.Panel key={group} value={group} pt="md">
          <SimpleGrid cols={{ base: 1, sm: 2, md: 3 }} spacing="xl" verticalSpacing="lg">
            {options
              .filter((option) => option.group === group)
              .map((option) => (
                <Field
                  key={option.name}
                  option={option}
                  value={values[option.name]}
                  onChange={(value) => onChange({ ...values, [option.name]: value })}
                />
              ))}
          </SimpleGrid>
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}

interface FieldProps {
  option: Option;
  /** Undefined or null for the default. */
  value: unknown;
  onChange: (value: unknown) => void;
}

function labelsOf(option: Option) {
  return {
    label: option.title,
    description: option.description,
    inputWrapperOrder: ["label", "input", "error", "description"],
  } satisfies InputWrapperProps;
}

function Field({ option, value, onChange }: FieldProps) {
  const placeholder = String(option.default ?? "default");
  switch (option.kind) {
    case "boolean":
      return (
        <Checkbox
          label={option.title}
          description={option.description}
          checked={Boolean(value ?? option.default)}
          onChange={(event) => onChange(event.currentTarget.checked)}
        />
      );
    case "choice":
      return (
        <NativeSelect
          {...labelsOf(option)}
          data={[
            ...(option.default === null ? [{ value: "", label: "default" }] : []),
            ...option.choices.map((choice) => ({ value: choice, label: choice })),
          ]}
          value={String(value ?? option.default ?? "")}
          onChange={(event) => onChange(event.currentTarget.value || undefined)}
        />
      );
    case "integer":
    case "number":
      return (
        <NumberField
          {...labelsOf(option)}
          placeholder={placeholder}
          value={value as Entered}
          onChange={onChange}
        />
      );
    case "text":
      return (
        <TextInput
          {...labelsOf(option)}
          placeholder={placeholder}
          value={String(value ?? "")}
          onChange={(event) => onChange(event.currentTarget.value || undefined)}
        />
      );
    case "names":
    case "matrix":
      return <ListField option={option} value={value} onChange={onChange} />;
  }
}

/** Numbers stay text here: the server reads them, and names any that is not one. */
function splitRows(text: string): string[][] {
  return text
    .split("\n")
    .map(splitNames)
    .filter((row) => row.length > 0);
}

function ListField({ option, value, onChange }: FieldProps) {
  const lines = (value ?? []) as (string | (string | number)[])[];
  const split = option.kind === "names" ? splitNames : splitRows;
  const [typed, setTyped] = useState("");
  const isAsTyped = JSON.stringify(split(typed)) === JSON.stringify(lines);
  return (
    <Textarea
      {...labelsOf(option)}
      rows={3}
      resize="vertical"
      value={isAsTyped ? typed : lines.map((line) => [line].flat().join(" ")).join("\n")}
      onChange={({ currentTarget: { value: text } }) => {
        setTyped(text);
        onChange(split(text).length > 0 ? split(text) : undefined);
      }}
    />
  );
}
