import { ActionIcon, Button, Tooltip } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import copy from "copy-to-clipboard";
import { Check, Copy } from "lucide-react";

import { plural } from "@/components/format";

import { type GeneQuery, useGeneSearch } from "./queries";

/** Puts the ids of the matching genes on the clipboard, one to a line. */
export function CopyIds(props: { filter: GeneQuery; label: string; compact?: boolean }) {
  const search = useGeneSearch(props.filter);
  const copying = useMutation({
    mutationFn: async () => {
      const ids = await search.text("ids");
      if (!(await copy(ids, { fallbackToPrompt: true }))) throw new Error("Not copied");
      return `Copied ${plural(ids.split("\n").length - 1, "id")}`;
    },
    onSettled: () => void setTimeout((): void => copying.reset(), 2000),
  });
  const outcome = copying.data ?? copying.error?.message;
  const icon = copying.isSuccess ? <Check /> : <Copy />;
  const onClick = () => copying.mutate();
  return (
    <Tooltip label={outcome} opened={outcome !== undefined} role="status">
      {props.compact ? (
        <ActionIcon
          variant="subtle"
          color="gray.6"
          title="Copy the gene ids"
          aria-label={props.label}
          onClick={onClick}
        >
          {icon}
        </ActionIcon>
      ) : (
        <Button variant="default" size="xs" leftSection={icon} onClick={onClick}>
          {props.label}
        </Button>
      )}
    </Tooltip>
  );
}
