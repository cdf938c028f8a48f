import { Alert, Anchor, Group, List, Paper, Popover, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { Link } from "react-router";

import { isActive } from "@/api/polling";
import { plural } from "@/components/format";
import { findFit, fitName, objectionsTo, type Score, stabilityOf, useFit } from "@/results/fit";
import { useSelection } from "@/results/selection";

import classes from "./FitBar.module.css";

/** Which fit is shown, which is recommended and why. */
export function FitBar() {
  const { analysis, score } = useFit();
  const numbers = [...new Set(analysis.bic.map((fit) => fit.n_clusters))];
  const siblings = analysis.bic.filter((fit) => fit.n_clusters === score.n_clusters);
  const objections = objectionsTo(score);
  if (analysis.no_change) {
    return (
      <Alert color="yellow" title="No change over time" icon={<TriangleAlert />}>
        {analysis.reason} <Notes />
      </Alert>
    );
  }
  return (
    <Paper withBorder px="md" py="xs">
      <Group gap="6px 24px">
        <Group component="nav" aria-label="Fits" gap={3}>
          <Text fw={600} mr={6}>
            Clusters
          </Text>
          {numbers.map((n) => (
            <FitLink
              key={n}
              fit={findFit(analysis, n)!}
              current={n === score.n_clusters}
              text={n}
            />
          ))}
          {score.covariance && (
            <>
              <Text fw={600} ml="sm" mr={6}>
                Shape
              </Text>
              {siblings.map((fit) => (
                <FitLink
                  key={fit.covariance}
                  fit={fit}
                  current={fit === score}
                  text={fit.covariance!}
                />
              ))}
            </>
          )}
        </Group>
        <Text flex="1 1 420px" c="gray.7">
          <Text span fw={600} c="black">
            {isActive(analysis) ? "Best so far" : "Recommended"}: {fitName(findFit(analysis)!)}.
          </Text>{" "}
          {!isActive(analysis) && analysis.reason} <Notes />
        </Text>
      </Group>
      {!score.recommended && score.n_clusters > 1 && score.stability != null && (
        <Text mt={6} c="gray.7">
          The fit shown ({fitName(score)}) has a predicted overlap of {stabilityOf(score)} with a
          repeat of the experiment.
        </Text>
      )}
      {/* The reason for a recommendation already has its first objection. */}
      {objections.length > (score.recommended && !isActive(analysis) ? 1 : 0) && (
        <Group gap={6} mt={6} wrap="nowrap" c="var(--mantine-color-yellow-light-color)">
          <TriangleAlert />
          <Text>
            Take care with this fit ({fitName(score)}): {objections.join("; ")}.
          </Text>
        </Group>
      )}
    </Paper>
  );
}

function FitLink({ fit, current, text }: { fit: Score; current: boolean; text: string | number }) {
  const { linkTo } = useSelection();
  const label = [fitName(fit), ...(fit.recommended ? ["recommended"] : []), ...objectionsTo(fit)];
  return (
    <Link
      to={linkTo({ fit })}
      className={classes.fit}
      title={label.join("; ")}
      aria-label={label.join("; ")}
      aria-current={current || undefined}
      data-mark={fit.recommended ? "★" : fit.flaws.length > 0 ? "!" : undefined}
    >
      {text}
    </Link>
  );
}

function Notes() {
  const { notes } = useFit().analysis;
  if (notes.length === 0) return null;
  return (
    <Popover width={520} shadow="md" position="bottom-end" trapFocus returnFocus>
      <Popover.Target>
        <Anchor component="button" style={{ whiteSpace: "nowrap" }}>
          {plural(notes.length, "note")} on this analysis
        </Anchor>
      </Popover.Target>
      <Popover.Dropdown>
        <List size="sm" spacing={6}>
          {notes.map((note) => (
            <List.Item key={note}>{note}</List.Item>
          ))}
        </List>
      </Popover.Dropdown>
    </Popover>
  );
}
