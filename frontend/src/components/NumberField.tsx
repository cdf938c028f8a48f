import { TextInput, type TextInputProps } from "@mantine/core";
import { useState } from "react";

/** What is not a number stays text, to be refused. Undefined is an empty field. */
export type Entered = number | string | undefined;

type Props = Omit<TextInputProps, "value" | "onChange"> & {
  value: Entered | null;
  onChange: (value: Entered) => void;
};

const THOUSAND_OR_DECIMAL = /^[1-9]\d{0,2},\d{3}$/;

function read(typed: string): Entered {
  const text = typed.trim();
  const number = Number(text.replace(",", "."));
  if (!text) return undefined;
  return Number.isFinite(number) && !THOUSAND_OR_DECIMAL.test(text) ? number : text;
}

function complaintAbout(text: string): string {
  return THOUSAND_OR_DECIMAL.test(text)
    ? `Write ${text.replace(",", "")} or ${text.replace(",", ".")}.`
    : "This is not a number.";
}

/** Mantine's NumberInput drops the keys that it does not expect, so that 1e3 becomes 13. */
export function NumberField({ value, onChange, ...props }: Props) {
  const [typed, setTyped] = useState("");
  return (
    <TextInput
      {...props}
      autoComplete="off"
      error={typeof value === "string" && complaintAbout(value)}
      value={read(typed) === value ? typed : String(value ?? "")}
      onChange={({ currentTarget: { value: text } }) => {
        setTyped(text);
        onChange(read(text));
      }}
    />
  );
}
