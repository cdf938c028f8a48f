import { Textarea, type TextareaProps } from "@mantine/core";
import { useState } from "react";

import { splitNames } from "@/components/format";

type Props = Omit<TextareaProps, "value" | "onChange"> & {
  names?: string[] | null;
  onChange: (names: string[] | undefined) => void;
};

/** A pasted list of genes. It counts once the focus leaves, or at once on a paste. */
export function NamesInput({ names, onChange, ...props }: Props) {
  const [typed, setTyped] = useState<string>();
  const commit = (text: string) => onChange(splitNames(text).length ? splitNames(text) : undefined);
  return (
    <Textarea
      {...props}
      size="xs"
      resize="vertical"
      spellCheck={false}
      value={typed ?? names?.join("\n") ?? ""}
      onChange={({ currentTarget: { value }, nativeEvent }) => {
        setTyped(value);
        if ((nativeEvent as InputEvent).inputType === "insertFromPaste") commit(value);
      }}
      onBlur={() => {
        if (typed !== undefined) commit(typed);
        setTyped(undefined);
      }}
    />
  );
}
