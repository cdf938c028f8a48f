import { Anchor, Button, Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { FileArchive, FileSpreadsheet, FileText } from "lucide-react";
import type { ReactNode } from "react";

import { Section } from "@/components/Section";
import type { useGeneSets } from "@/features/meaning/choice";
import { fitName, useFit } from "@/results/fit";

export type Test = ReturnType<typeof useGeneSets>["test"];

const FILES = {
  "genes.tsv": "Every uploaded gene: its cluster and posteriors, or why it has none",
  "clusters.tsv": "Each cluster's size, proportion, description and name",
  "trajectories.tsv": "The fitted curves with their 95% bands",
  "bic.tsv": "Every fit's likelihood, BIC and flaws",
  "parameters.tsv": "Estimates with their standard errors",
  "samples.tsv": "Each sample's time, condition and size factor",
  "enrichment.tsv": "Each set's overlap with each cluster, with p and q",
  "analysis.json": "Settings, versions, seed and the checksum of the input",
};

interface Props {
  test: Test;
  isAssessed: boolean;
  /** Choices of what to include. */
  children: ReactNode;
}

export function Downloads({ test, isAssessed, children }: Props) {
  const { score, url } = useFit();
  const file = (name: string) => ({ href: url(`files/${name}`, test), download: true });
  const button = { component: "a", variant: "default", size: "xs" } as const;
  return (
    <Section
      title="Downloads"
      description={`For the fit with ${fitName(score)}, with your names for clusters${isAssessed ? " and their stability" : ""}. The report is one file that works offline and prints. Each figure has its own button for SVG and PNG.`}
    >
      <Stack>
        <Group gap="xs">
          <Button {...button} variant="filled" {...file("report.html")} leftSection={<FileText />}>
            Report (HTML)
          </Button>
          <Button {...button} {...file("tables.xlsx")} leftSection={<FileSpreadsheet />}>
            All tables (Excel)
          </Button>
          <Button {...button} {...file("all.zip")} leftSection={<FileArchive />} mr="xs">
            Report and tables (zip)
          </Button>
          {children}
        </Group>
        <SimpleGrid type="container" cols={{ base: 1, "700px": 2, "1100px": 4 }} spacing="sm">
          {Object.entries(FILES)
            .filter(([name]) => test || name !== "enrichment.tsv")
            .map(([name, contents]) => (
              <div key={name}>
                <Anchor {...file(name)} fz="sm">
                  {name}
                </Anchor>
                <Text size="xs" c="dimmed">
                  {contents}
                </Text>
              </div>
            ))}
        </SimpleGrid>
      </Stack>
    </Section>
  );
}
