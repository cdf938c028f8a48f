import { ActionIcon, Anchor, Badge, Button, Group, Text, Tooltip } from "@mantine/core";
import { CircleStop, type LucideIcon, Pencil, Trash2 } from "lucide-react";
import { Link } from "react-router";

import { isActive } from "@/api/polling";
import { type Column, DataTable } from "@/components/DataTable";
import { formatNumber, formatPercent } from "@/components/format";

import { about, type Changes, type Entry } from "./queries";

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function Title({ entry }: { entry: Entry }) {
  const details = [
    entry.dataset_name !== entry.title && entry.dataset_name,
    entry.parent_id && "a version of an earlier analysis",
  ].filter(Boolean);
  return (
    <>
      <Anchor component={Link} to={`/analyses/${entry.id}`} fw={500} underline="hover">
        {entry.title}
      </Anchor>
      <Text size="xs" c="dimmed" truncate>
        {details.join(" · ")}
      </Text>
    </>
  );
}

function Status({ entry }: { entry: Entry }) {
  const [color, text] = {
    queued: ["yellow", `Queued, number ${entry.queue_position ?? 1}`],
    running: ["ink", `Running, ${formatPercent(entry.progress)}`],
    done: ["gray", "Done"],
    failed: ["red", "Failed"],
    cancelled: ["orange", "Cancelled"],
  }[entry.status];
  const why = entry.error ?? entry.message;
  return (
    <Tooltip label={why} disabled={!why}>
      <Badge color={color}>{text}</Badge>
    </Tooltip>
  );
}

function Action(props: { verb: string; entry: Entry; Icon: LucideIcon; onClick: () => void }) {
  return (
    <Tooltip label={props.verb}>
      <ActionIcon
        variant="subtle"
        color="gray.7"
        aria-label={`${props.verb} ${props.entry.title}`}
        onClick={props.onClick}
      >
        <props.Icon />
      </ActionIcon>
    </Tooltip>
  );
}

interface Props {
  entries: Entry[];
  changes: Changes;
  onRename: (entry: Entry) => void;
}

export function AnalysisTable({ entries, changes, onRename }: Props) {
  const actions = (entry: Entry) =>
    entry.trashed_at ? (
      <Button
        variant="default"
        size="compact-xs"
        aria-label={`Restore ${entry.title}`}
        onClick={() => changes.restore.mutate(about(entry))}
      >
        Restore
      </Button>
    ) : (
      <Group gap={2} justify="end" wrap="nowrap">
        {isActive(entry) && (
          <Action
            verb="Cancel"
            entry={entry}
            Icon={CircleStop}
            onClick={() => changes.cancel.mutate(about(entry))}
          />
        )}
        <Action verb="Rename" entry={entry} Icon={Pencil} onClick={() => onRename(entry)} />
        <Action
          verb="Delete"
          entry={entry}
          Icon={Trash2}
          onClick={() => changes.trash.mutate(about(entry))}
        />
      </Group>
    );
  const columns: Column<Entry>[] = [
    { header: "Title", cell: (entry) => <Title entry={entry} /> },
    { header: "Owner", width: "13%", cell: (entry) => <Text truncate>{entry.owner}</Text> },
    { header: "Date", width: 185, cell: (entry) => DATE.format(new Date(entry.created_at)) },
    { header: "Status", width: 160, cell: (entry) => <Status entry={entry} /> },
    { header: "Model", width: 105, cell: (entry) => entry.model },
    {
      header: "Genes clustered",
      width: 115,
      numeric: true,
      cell: (entry) => formatNumber(entry.n_clustered),
    },
    {
      header: "Clusters",
      width: 95,
      numeric: true,
      cell: (entry) =>
        entry.no_change ? "no change" : formatNumber(isActive(entry) ? null : entry.recommended),
    },
    { header: "Actions", width: 110, numeric: true, cell: actions },
  ];
  return <DataTable label="Analyses" columns={columns} rows={entries} fixed />;
}
