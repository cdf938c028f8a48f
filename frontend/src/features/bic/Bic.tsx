import { Anchor, Badge, Group, Stack, Text } from "@mantine/core";
import { Link } from "react-router";

import { apiUrl } from "@/api/client";
import { type Column, DataTable } from "@/components/DataTable";
import { Figure } from "@/components/Figure";
import { formatNumber } from "@/components/format";
import { Section } from "@/components/Section";
import {
  fitName,
  hasStability,
  objectionsTo,
  type Score,
  stabilityOf,
  useFit,
} from "@/results/fit";
import { useSelection } from "@/results/selection";

function numbers(header: string, value: (fit: Score) => number, decimals = 1): Column<Score> {
  return {
    header,
    numeric: true,
    sortBy: value,
    cell: (fit) => formatNumber(value(fit), decimals),
  };
}

const STABILITY: Column<Score> = {
  header: "Stability",
  numeric: true,
  sortBy: (fit) => fit.stability ?? 0,
  cell: stabilityOf,
};

const OF_BIC = "BIC weighs how well a fit explains these data against its number of parameters.";
const OF_STABILITY =
  "Stability is how far its clusters should overlap those of a repeat of the experiment, from 0 to 1. Where the plot marks a least stability, the finest fit of two or more clusters that reaches it is recommended, unless it has a flaw, near copies or more clusters than BIC supports.";

export function Bic() {
  const { analysis, score } = useFit();
  const { select, linkTo } = useSelection();
  const winner = analysis.bic[analysis.best_bic ?? 0];
  const numbersTried = analysis.bic.map((fit) => fit.n_clusters);
  const isStillRising =
    winner?.n_clusters === Math.max(...numbersTried) && new Set(numbersTried).size > 1;
  const columns: Column<Score>[] = [
    {
      header: "Fit",
      width: 140,
      sortBy: fitName,
      cell: (fit) => (
        <Anchor component={Link} to={linkTo({ view: "panels", fit })}>
          {fitName(fit)}
        </Anchor>
      ),
    },
    ...(hasStability(score) ? [STABILITY] : []),
    numbers("BIC", (fit) => fit.bic),
    numbers("AIC", (fit) => fit.aic),
    numbers("ICL", (fit) => fit.icl),
    numbers("Log-likelihood", (fit) => fit.log_likelihood),
    numbers("Parameters", (fit) => fit.n_parameters, 0),
    {
      header: "Remarks",
      width: "33%",
      cell: (fit) => (
        <Group gap="2px 6px">
          {fit.recommended && <Badge variant="filled">recommended</Badge>}
          {fit === winner && <Badge>{isStillRising ? "BIC still rising" : "best BIC"}</Badge>}
          {fit.flaws.length > 0 && <Badge color="yellow">flawed</Badge>}
          <Text span size="xs" c="gray.7">
            {objectionsTo(fit).join("; ")}
          </Text>
        </Group>
      ),
    },
  ];
  return (
    <Stack gap="sm">
      <Section
        title="How many clusters"
        description={`${OF_BIC} ${hasStability(score) ? OF_STABILITY : ""} Click a point to open that fit. An open marker is a fit with a flaw.`}
      >
        <Figure
          // The count makes it a new figure whenever another fit has finished.
          // The part after the # is not sent. It has the figure fetched again as fits arrive.
          url={apiUrl(`analyses/${analysis.id}/figures/bic#${analysis.bic.length}`)}
          label="BIC by number of clusters"
          onClick={(point) => {
            const [n_clusters, covariance] = point.customdata as unknown as [number, string | null];
            select({ view: "panels", fit: { n_clusters, covariance } });
          }}
        />
      </Section>
      <Section
        title="All fits"
        description="Higher is better for BIC, AIC and ICL. AIC forgives more parameters than BIC does; ICL also counts overlap between clusters against a fit."
      >
        <DataTable
          label="Fits"
          columns={columns}
          rows={analysis.bic}
          isSelected={(fit) => fit === score}
        />
      </Section>
    </Stack>
  );
}
