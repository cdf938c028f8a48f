import { NativeSelect } from "@mantine/core";

import { useClusters } from "./fit";
import { useSelection } from "./selection";

/** Chooses the selected cluster, or none. */
export function ClusterSelect() {
  const { cluster, select } = useSelection();
  const overview = useClusters().data;
  return (
    <NativeSelect
      size="xs"
      w={170}
      aria-label="Cluster"
      data={[
        { value: "", label: "All clusters" },
        ...(overview?.clusters ?? []).map((one) => ({
          value: String(one.cluster),
          label: one.name ? `${one.cluster} · ${one.name}` : `Cluster ${one.cluster}`,
        })),
        ...(overview?.n_unassigned ? [{ value: "0", label: "Unassigned" }] : []),
      ]}
      value={String(cluster ?? "")}
      onChange={({ currentTarget: { value } }) =>
        select({ cluster: value === "" ? undefined : Number(value) })
      }
    />
  );
}
