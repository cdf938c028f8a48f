import { Box, SimpleGrid, Stack } from "@mantine/core";

import { api, type Schemas } from "@/api/client";
import { type Column, DataTable } from "@/components/DataTable";
import { Figure } from "@/components/Figure";
import { plural } from "@/components/format";
import { Section } from "@/components/Section";
import { Loaded } from "@/components/States";
import { FIT } from "@/features/stability/queries";
import { ClusterLabel } from "@/results/ClusterLabel";
import { ClusterSelect } from "@/results/ClusterSelect";
import { useFit } from "@/results/fit";
import { useSelection } from "@/results/selection";

import { Comparison } from "./Comparison";

export function Diagnostics() {
  const { analysis, score, url } = useFit();
  const ending = score.converged ? "converged after" : "had not converged after";
  const hasVariances = analysis.capabilities.includes("mean-variance");
  const hasHybrids = analysis.capabilities.includes("quasi-newton");
  return (
    <Stack gap="sm">
      <SimpleGrid type="container" cols={{ base: 1, "860px": 2 }} spacing="sm">
        <Section
          title="Log-likelihood"
          description={`This fit ${ending} ${plural(score.iterations, "iteration")}. The trace begins where the chosen start left off.`}
        >
          <Figure url={url("figures/trace")} label="Log-likelihood by iteration" />
        </Section>
        <Section
          title="Starts"
          description="What each first guess reached in its trial run. Many near the best suggest that no better fit was missed."
        >
          <Figure url={url("figures/starts")} label="What each start reached" />
        </Section>
        {hasVariances && (
          <Section
            title="Mean and variance"
            description="How far the genes' mean counts at each time lie from their fitted means. Points above the line are noise that the model does not allow for."
          >
            <Figure url={url("figures/mean-variance")} label="Observed and fitted variance" />
          </Section>
        )}
        <Box miw={0} display="grid" style={{ gridColumn: hasVariances ? undefined : "1 / -1" }}>
          <Parameters />
        </Box>
      </SimpleGrid>
      {hasHybrids && !analysis.derivation && <Comparison />}
    </Stack>
  );
}

type Parameter = Schemas["Parameter"];

/** Estimates range from a share of the genes to a coefficient of time squared. */
function significant(value: number | null, digits: number): string {
  if (value === null) return "–";
  const isPlain = value === 0 || Math.abs(value) >= 1e-4;
  const text = isPlain
    ? value.toLocaleString("en-US", {
        minimumSignificantDigits: digits,
        maximumSignificantDigits: digits,
      })
    : value.toExponential(digits - 1);
  return text.replaceAll("-", "−");
}

const COLUMNS: Column<Parameter>[] = [
  {
    header: "Cluster",
    cell: ({ cluster }) => (
      <Box maw={150}>{cluster ? <ClusterLabel cluster={cluster} /> : "all"}</Box>
    ),
  },
  {
    header: "Parameter",
    cell: ({ parameter }) => <span style={{ overflowWrap: "anywhere" }}>{parameter}</span>,
  },
  { header: "Estimate", numeric: true, cell: ({ estimate }) => significant(estimate, 4) },
  { header: "Standard error", numeric: true, cell: (row) => significant(row.standard_error, 2) },
];

function Parameters() {
  const { params, score } = useFit();
  const { cluster } = useSelection();
  const fit = api.useQuery("get", FIT, { params });
  return (
    <Section
      title="Parameters"
      description={
        score.identifiable
          ? "A dash marks an estimate without an error, such as one at its bound."
          : "This fit is not identifiable, so its estimates have no standard errors."
      }
      actions={<ClusterSelect />}
    >
      <Loaded query={fit} height={380}>
        {({ parameters }) => (
          <DataTable
            label="Parameters"
            columns={COLUMNS}
            rows={parameters.filter((row) => !cluster || [0, cluster].includes(row.cluster))}
            maxHeight={380}
          />
        )}
      </Loaded>
    </Section>
  );
}
