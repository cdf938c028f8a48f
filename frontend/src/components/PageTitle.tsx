import { Box, Group, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

/** A page's one top heading, which also names the browser's tab. */
export function PageTitle(props: { title: string; description?: ReactNode; actions?: ReactNode }) {
  return (
    <Group justify="space-between" align="start" wrap="nowrap">
      <title>{`${props.title} · Tempomix`}</title>
      <Box miw={0}>
        <Title order={1}>{props.title}</Title>
        {props.description && <Text c="dimmed">{props.description}</Text>}
      </Box>
      <Group gap="xs" flex="none">
        {props.actions}
      </Group>
    </Group>
  );
}
