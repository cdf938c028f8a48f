import { Button } from "@mantine/core";
import copy from "copy-to-clipboard";
import { Check, Copy } from "lucide-react";
import { useState } from "react";

export function CopyText({ text, label }: { text?: string; label: string }) {
  const [copied, setCopied] = useState<string>();
  return (
    <Button
      variant="default"
      size="xs"
      disabled={text === undefined}
      leftSection={text && copied === text ? <Check /> : <Copy />}
      onClick={async () =>
        text && (await copy(text, { fallbackToPrompt: true })) && setCopied(text)
      }
      onBlur={() => setCopied(undefined)}
    >
      {label}
    </Button>
  );
}
