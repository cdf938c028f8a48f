import { Button } from "@mantine/core";
import { createHashRouter, Link, type RouteObject, useRouteError } from "react-router";

import { EmptyState, ErrorState } from "@/components/States";

import { Shell } from "./Shell";

const pages = import.meta.glob<RouteObject[]>("../features/*/page.tsx", {
  eager: true,
  import: "routes",
});

function Crash() {
  return <ErrorState title="This page could not be drawn" error={useRouteError()} />;
}

function NotFound() {
  return (
    <EmptyState
      title="There is no such page"
      action={
        <Button component={Link} to="/" variant="default">
          Start a new analysis
        </Button>
      }
    />
  );
}

/** Routes are in the hash, so the server needs one page and no knowledge of its own address. */
export const router = createHashRouter([
  {
    Component: Shell,
    children: [
      {
        ErrorBoundary: Crash,
        children: [...Object.values(pages).flat(), { path: "*", Component: NotFound }],
      },
    ],
  },
]);
