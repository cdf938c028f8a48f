import { Stack } from "@mantine/core";

import { api } from "@/api/client";
import { Section } from "@/components/Section";
import { EmptyState, Loaded } from "@/components/States";

import { Chooser } from "./Chooser";
import { CrossTable } from "./CrossTable";
import { FIT, useReference } from "./reference";
import { Rivals } from "./Rivals";

export function Compare() {
  const { isChosen, params } = useReference();
  const comparison = api.useQuery("get", `${FIT}/cross-table`, { params }, { enabled: isChosen });
  return (
    <Stack gap="sm">
      <Section
        title="Compare with"
        description="Known classes of genes, or the clusters of any analysis of the same genes."
      >
        <Chooser columns={comparison.data?.columns ?? []} />
      </Section>
      {isChosen ? (
        <Loaded query={comparison}>
          {(table) => (
            <>
              <CrossTable table={table} />
              <Rivals />
            </>
          )}
        </Loaded>
      ) : (
        <EmptyState title="Nothing to compare with yet">
          Choose an analysis, or upload a table with a column of gene ids and a column of classes,
          such as cell-cycle phases or the clusters in a paper.
        </EmptyState>
      )}
    </Stack>
  );
}
