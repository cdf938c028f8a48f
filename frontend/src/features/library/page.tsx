import type { RouteObject } from "react-router";

import { Library } from "./Library";

export const routes: RouteObject[] = [{ path: "/library", Component: Library }];
