import { NativeSelect } from "@mantine/core";

import type { Dataset, Draft } from "./draft";

/** A shared starting point has no course of its own, and so is not on offer. */
export function ReferenceSelect({ dataset, draft }: { dataset: Dataset; draft: Draft }) {
  if (dataset.reference === null) return null;
  const used = dataset.samples.filter((s) => s.included && s.condition && s.time != null);
  const first = Math.min(...used.map((sample) => sample.time!));
  const later = used.filter((sample) => sample.time! > first).map((sample) => sample.condition!);
  return (
    <NativeSelect
      size="xs"
      label="Reference condition"
      data={[...new Set([dataset.reference, ...later])].toSorted()}
      value={dataset.reference}
      onChange={({ currentTarget: { value } }) => draft.change({ reference: value })}
    />
  );
}
