import { Group, Text } from "@mantine/core";

import { useClusters } from "./fit";

export function Swatch({ color }: { color?: string }) {
  return (
    <span style={{ flex: "none", width: 10, height: 10, borderRadius: 2, background: color }} />
  );
}

/** A cluster as it is shown everywhere: its colour, its number and any name given to it. */
export function ClusterLabel(props: { cluster: number; subcluster?: string | null }) {
  const { cluster, subcluster } = props;
  const summary = useClusters().data?.clusters[cluster - 1];
  return (
    <Group component="span" gap={6} wrap="nowrap" miw={0} maw={200}>
      <Swatch color={summary?.color ?? "var(--mantine-color-gray-5)"} />
      <Text span inherit truncate title={summary?.name}>
        {subcluster || cluster || "unassigned"}
        {summary?.name && ` · ${summary.name}`}
      </Text>
    </Group>
  );
}
