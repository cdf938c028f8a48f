import { NativeSelect } from "@mantine/core";

import { useClusters, useSubclusters } from "./fit";
import { useSelection } from "./selection";

/** Chooses the selected cluster or sub-cluster, or none. */
export function ClusterSelect({ withSubclusters = true }: { withSubclusters?: boolean }) {
  const { cluster, subcluster, select } = useSelection();
  const overview = useClusters().data;
  const parts = useSubclusters().data?.subclusters.filter(
    ({ kind }) => withSubclusters && kind !== "whole",
  );
  return (
    <NativeSelect
      size="xs"
      w={170}
      aria-label="Cluster"
      data={[
        { value: "", label: "All clusters" },
        ...(overview?.clusters ?? []).flatMap((one) => [
          {
            value: String(one.cluster),
            label: one.name ? `${one.cluster} · ${one.name}` : `Cluster ${one.cluster}`,
          },
          ...(parts ?? [])
            .filter((part) => part.cluster === one.cluster)
            .map((part) => ({ value: part.subcluster, label: `\u2003${part.subcluster}` })),
        ]),
        ...(overview?.n_unassigned ? [{ value: "0", label: "Unassigned" }] : []),
      ]}
      value={
        parts?.some((part) => part.subcluster === subcluster) ? subcluster : String(cluster ?? "")
      }
      onChange={({ currentTarget: { value } }) =>
        select({
          cluster: value === "" ? undefined : parseInt(value),
          subcluster: /\D/.test(value) ? value : undefined,
        })
      }
    />
  );
}
