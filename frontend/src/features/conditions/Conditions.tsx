import { Stack } from "@mantine/core";

import { api } from "@/api/client";
import { Figure } from "@/components/Figure";
import { Section } from "@/components/Section";
import { Loaded } from "@/components/States";
import { useSpacing } from "@/features/panels/options";
import { useFit } from "@/results/fit";

import { DifferingGenes } from "./DifferingGenes";
import { Verdicts } from "./Verdicts";

export function Conditions() {
  const { params, url } = useFit();
  const [spacing] = useSpacing();
  const query = api.useQuery(
    "get",
    "/api/v1/analyses/{analysis_id}/fits/{n_clusters}/conditions",
    { params },
    { staleTime: Infinity },
  );
  return (
    <Loaded query={query} height={500}>
      {(summary) => (
        <Stack gap="sm">
          <Section title={summary.headline} description={summary.explanation} />
          <Verdicts summary={summary} />
          <Section
            title="Difference over time"
            description={
              "The mean of each cluster's genes, less their mean in the reference." +
              (summary.differences.some(({ lower }) => lower !== null)
                ? " The band is a 95% interval at each time, with samples as the unit."
                : "")
            }
          >
            <Figure
              url={url("figures/conditions", { spacing })}
              label="Each cluster's difference from the reference"
            />
          </Section>
          {summary.genes.length > 0 && <DifferingGenes summary={summary} />}
        </Stack>
      )}
    </Loaded>
  );
}
