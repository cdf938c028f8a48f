import { Button, Group, Modal, Paper, Stack, Text, Textarea } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ClipboardList } from "lucide-react";
import { useState } from "react";

import type { Schemas } from "@/api/client";
import { formatNumber, plural, splitNames } from "@/components/format";
import { ClusterLabel } from "@/results/ClusterLabel";
import { useSelection } from "@/results/selection";

/** The list lives in the address, and browsers refuse one of more than about a megabyte. */
const MOST_NAMES = 20_000;

export function ListButton() {
  const { genes } = useSelection();
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant="default" size="xs" leftSection={<ClipboardList />} onClick={open}>
        {genes ? "Edit the list" : "Paste a list"}
      </Button>
      <Modal opened={opened} onClose={close} title="See where a list of genes falls" centered>
        <ListForm onDone={close} />
      </Modal>
    </>
  );
}

function ListForm({ onDone }: { onDone: () => void }) {
  const { genes, select } = useSelection();
  const [text, setText] = useState(genes?.join("\n") ?? "");
  const names = [...new Set(splitNames(text))];
  const tooMany = names.length > MOST_NAMES;
  return (
    <Stack>
      <Textarea
        label="Ids or symbols"
        description="One to a line, or between commas or spaces. Case does not matter."
        rows={10}
        data-autofocus
        error={tooMany && `A list can have ${plural(MOST_NAMES, "name")} at most.`}
        value={text}
        onChange={(event) => setText(event.currentTarget.value)}
      />
      <Button
        disabled={tooMany}
        onClick={() => {
          select({ genes: names, cluster: undefined });
          onDone();
        }}
      >
        Find these genes
      </Button>
    </Stack>
  );
}

/** Where the pasted genes fall, and which were not found. */
export function ListSummary({ page }: { page: Schemas["GenePage"] }) {
  const { genes = [], cluster: selected, select } = useSelection();
  const counts = Object.entries(page.by_cluster)
    .map(([cluster, count]) => [Number(cluster), count] as const)
    .toSorted((a, b) => b[1] - a[1]);
  return (
    <Paper component="section" aria-label="Your list" bg="gray.0" p="sm">
      <Group gap={6}>
        <Text fw={600} mr={6}>
          {formatNumber(genes.length - page.misses.length)} of {plural(genes.length, "name")} found
        </Text>
        {counts.map(([cluster, count]) => (
          <Button
            key={cluster}
            size="compact-xs"
            h={24}
            fw={400}
            maw={280}
            variant={cluster === selected ? "outline" : "default"}
            aria-pressed={cluster === selected}
            onClick={() => select({ cluster: cluster === selected ? undefined : cluster })}
          >
            {formatNumber(count)} in&nbsp;
            <ClusterLabel cluster={cluster} />
          </Button>
        ))}
        {page.n_set_aside > 0 && <Text size="xs">{formatNumber(page.n_set_aside)} set aside</Text>}
        <Button
          size="compact-xs"
          variant="subtle"
          ml="auto"
          onClick={() => select({ genes: undefined })}
        >
          Clear the list
        </Button>
      </Group>
      {page.misses.length > 0 && (
        <Textarea
          mt={6}
          size="xs"
          label={`Not in this upload (${formatNumber(page.misses.length)})`}
          rows={page.misses.length > 8 ? 3 : 1}
          readOnly
          value={page.misses.join(", ")}
        />
      )}
    </Paper>
  );
}
