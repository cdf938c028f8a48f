import { Badge, Button, Stack } from "@mantine/core";
import { useNavigate } from "react-router";

import { api, type Schemas } from "@/api/client";
import { type Column, DataTable } from "@/components/DataTable";
import { Figure } from "@/components/Figure";
import { formatNumber } from "@/components/format";
import { Section } from "@/components/Section";
import { ErrorState, Loaded } from "@/components/States";
import { useFit } from "@/results/fit";

type Normality = Schemas["Normality"];

function measure(header: string, value: (row: Normality) => number, decimals: number) {
  const cell = (row: Normality) => formatNumber(value(row), decimals);
  return { header, numeric: true, sortBy: value, cell };
}

export function Transforms() {
  const { analysis, params, url } = useFit();
  const navigate = useNavigate();
  const query = api.useQuery("get", "/api/v1/analyses/{analysis_id}/fits/{n_clusters}/normality", {
    params,
  });
  const run = api.useMutation("post", "/api/v1/analyses", {
    onSuccess: ({ id }) => navigate(`/analyses/${id}`),
  });
  const runWith = ({ transform }: Normality) =>
    run.mutate({
      body: {
        ...analysis.settings,
        transform,
        dataset_id: analysis.dataset_id,
        parent_id: analysis.id,
        title: `${analysis.title.slice(0, 180)} (${transform})`,
        owner: analysis.owner,
      },
    });
  const columns: Column<Normality>[] = [
    { header: "Transform", cell: ({ transform }) => transform },
    { header: "The model sees", cell: ({ scale }) => scale },
    measure("Straightness (1 is normal)", (row) => row.straightness, 3),
    measure("Skew (0)", (row) => row.skewness, 2),
    measure("Excess kurtosis (0)", (row) => row.kurtosis, 2),
    {
      header: "Analysis",
      numeric: true,
      cell: (row) =>
        row.is_used ? (
          <Badge>this one</Badge>
        ) : (
          <Button
            variant="default"
            size="compact-xs"
            aria-label={`Run with this transform: ${row.transform}`}
            disabled={run.isPending}
            onClick={() => runWith(row)}
          >
            Run with this
          </Button>
        ),
    },
  ];
  return (
    <Section
      title="How normal each transform leaves the clusters"
      description="The model takes each cluster to be normal, and the lines of a normal cluster follow the dotted diagonal. These clusters were found on the transform in use, which favours it. BIC cannot compare transforms. Those that the values do not allow, such as the log of a negative number, are left out."
    >
      <Loaded query={query}>
        {(rows) => (
          <Stack gap="xs">
            <Figure url={url("figures/normality")} label="Normal Q-Q plots for each transform" />
            <DataTable
              label="Transforms"
              columns={columns}
              rows={rows}
              isSelected={(row) => row.is_used}
            />
            {run.error && <ErrorState error={run.error} />}
          </Stack>
        )}
      </Loaded>
    </Section>
  );
}
