import { Anchor, Button, Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { FileArchive, FileSpreadsheet, FileText } from "lucide-react";
import type { ReactNode } from "react";

import type { Schemas } from "@/api/client";
import { Section } from "@/components/Section";
import type { useGeneSets } from "@/features/enrichment/choice";
import { fitName, useFit } from "@/results/fit";

/** The gene sets and the number of refits that the files are made with. */
export type Included = Partial<ReturnType<typeof useGeneSets>["test"] & { resamples: number }>;

const MAIN_FILES = ["report.html", "tables.xlsx", "all.zip"];

interface Props {
  included: Included;
  files: { data?: Schemas["ListedFile"][] };
  /** Choices of what to include. */
  children: ReactNode;
}

export function Downloads({ included, files, children }: Props) {
  const { score, url } = useFit();
  const file = (name: string) => ({ href: url(`files/${name}`, included), download: true });
  const button = { component: "a", variant: "default", size: "xs" } as const;
  return (
    <Section
      title="Downloads"
      description={`For the fit with ${fitName(score)}, with your names for clusters and any study that is done. The report is one file that works offline and prints. Each figure has its own button for SVG and PNG.`}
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
          {files.data
            ?.filter(({ name }) => !MAIN_FILES.includes(name))
            .map(({ name, about }) => (
              <div key={name}>
                <Anchor {...file(name)} fz="sm">
                  {name}
                </Anchor>
                <Text size="xs" c="dimmed">
                  {about}
                </Text>
              </div>
            ))}
        </SimpleGrid>
      </Stack>
    </Section>
  );
}
