import { Anchor, Badge, Button, Group, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { Link } from "react-router";

import { api, apiUrl } from "@/api/client";
import { isActive } from "@/api/polling";
import { type Column, DataTable } from "@/components/DataTable";
import { Figure } from "@/components/Figure";
import { formatNumber, formatPercent, plural } from "@/components/format";
import { JobProgress } from "@/components/JobProgress";
import { Section } from "@/components/Section";
import { ErrorState } from "@/components/States";
import { FIT } from "@/features/stability/queries";
import { type Analysis, findFit, fitName, type Score, useFit } from "@/results/fit";
import { useSelection } from "@/results/selection";

const COMPARISON = "/api/v1/analyses/{analysis_id}/comparison";
const RIBBONS = { style: "ribbons" };

const nameOf = (run: Analysis) => run.settings.algorithm?.toUpperCase();
const twinIn = (run: Analysis, fit: Score) => findFit(run, fit.n_clusters, fit.covariance);

export function Comparison() {
  const { analysis, score } = useFit();
  const params = { path: { analysis_id: analysis.id } };
  const query = api.useQuery(
    "get",
    COMPARISON,
    { params },
    { refetchInterval: ({ state }) => (state.data?.some(isActive) ? 500 : false) },
  );
  const refresh = { onSuccess: () => query.refetch() };
  const start = api.useMutation("post", COMPARISON, refresh);
  const cancel = api.useMutation("post", "/api/v1/analyses/{analysis_id}/cancel", refresh);
  const runs = query.data ?? [];
  const active = runs.filter(isActive);
  const canStart =
    query.data && active.length + runs.filter((run) => run.status === "done").length < 3;
  const error = query.error ?? start.error ?? cancel.error;
  return (
    <Section
      title="Compare algorithms"
      description="The same data and start, fitted by plain EM and by 5 or 10 EM steps followed by quasi-Newton. Each is an analysis of its own. Where their BICs differ by more than a few units, they ended on different maxima. Ribbons hold the middle 50% and 90% of a cluster's genes."
      actions={
        canStart && (
          <Button
            size="xs"
            loading={start.isPending}
            disabled={isActive(analysis)}
            onClick={() => start.mutate({ params })}
          >
            Run EM, EMQN5 and EMQN10
          </Button>
        )
      }
    >
      {(error || runs.length > 0) && (
        <Stack>
          {error && <ErrorState error={error} />}
          {active[0] && (
            <JobProgress
              fraction={runs.reduce((sum, run) => sum + run.progress, 0) / runs.length}
              message={`${nameOf(active[0])}: ${active[0].message}`}
              onCancel={() => {
                for (const { id } of active)
                  cancel.mutate({ params: { path: { analysis_id: id } } });
              }}
            />
          )}
          {runs.length > 0 && <Scores runs={runs} />}
          <SimpleGrid type="container" cols={{ base: 1, "760px": 3 }} spacing="sm">
            {runs.map((run) => (
              <Panels key={run.id} run={run} fit={twinIn(run, score)} />
            ))}
          </SimpleGrid>
        </Stack>
      )}
    </Section>
  );
}

function Scores({ runs }: { runs: Analysis[] }) {
  const { analysis, score } = useFit();
  const { linkTo } = useSelection();
  const columns: Column<Score>[] = [
    {
      header: "Fit",
      cell: (fit) => (
        <Anchor component={Link} to={linkTo({ fit })} preventScrollReset>
          {fitName(fit)}
        </Anchor>
      ),
    },
    ...runs.map((run) => ({
      header: `${nameOf(run)}: BIC (iterations)`,
      numeric: true,
      cell: (fit: Score) => <Bic fit={twinIn(run, fit)} />,
    })),
  ];
  return (
    <DataTable
      label="BIC by algorithm"
      columns={columns}
      rows={analysis.bic}
      isSelected={(fit) => fit === score}
      maxHeight={420}
    />
  );
}

function Bic({ fit }: { fit?: Score }) {
  if (!fit) return "–";
  return (
    <Group gap={6} justify="end" wrap="nowrap">
      {fit.recommended && <Badge>recommended</Badge>}
      {fit.flaws.length > 0 && (
        <Badge color="yellow" title={fit.flaws.join("; ")}>
          flawed
        </Badge>
      )}
      {formatNumber(fit.bic, 1)}
      <Text span size="xs" c="dimmed" miw={36}>
        ({formatNumber(fit.iterations)})
      </Text>
    </Group>
  );
}

function Panels({ run, fit }: { run: Analysis; fit?: Score }) {
  const path = `analyses/${run.id}/fits/${fit?.n_clusters}`;
  const params = {
    path: { analysis_id: run.id, n_clusters: fit?.n_clusters ?? 0 },
    query: { covariance: fit?.covariance ?? undefined },
  };
  const proportions = api.useQuery("get", FIT, { params }, { enabled: !!fit }).data?.proportions;
  return (
    <Stack gap={4} miw={0}>
      <Title order={3}>
        <Anchor component={Link} to={`/analyses/${run.id}`}>
          {nameOf(run)}
        </Anchor>
        {fit && `: ${fitName(fit)}, ${plural(fit.iterations, "iteration")}`}
      </Title>
      {run.error && <ErrorState error={run.error} />}
      {fit?.flaws.map((flaw) => (
        <Text key={flaw} size="xs" c="yellow.9">
          Take care: {flaw}.
        </Text>
      ))}
      {fit ? (
        <SimpleGrid type="container" cols={{ base: 1, "560px": 2 }} spacing={4}>
          {Array.from({ length: fit.n_clusters }, (_, index) => index + 1).map((cluster) => (
            <div key={cluster}>
              <Text size="xs" pl={50}>
                <b>Cluster {cluster}</b> · {formatPercent(proportions?.[cluster - 1], 1)}
              </Text>
              <Figure
                url={apiUrl(`${path}/figures/panels/${cluster}`, { covariance: fit.covariance })}
                body={RIBBONS}
                label={`Cluster ${cluster} by ${nameOf(run)}`}
                height={150}
                exportable={false}
              />
            </div>
          ))}
        </SimpleGrid>
      ) : (
        <Text c="dimmed">{isActive(run) ? "Not fitted yet." : "It did not reach this fit."}</Text>
      )}
    </Stack>
  );
}
