import type { RouteObject } from "react-router";

import { AnalysisPage } from "./AnalysisPage";

export const routes: RouteObject[] = [
  { path: "/analyses/:analysisId/:viewId?", Component: AnalysisPage },
];
