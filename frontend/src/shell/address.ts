import { useLocation, useNavigate } from "react-router";

import type { Query } from "@/api/client";

// A pasted list can make the address very long, and every link on the page carries it. So it is
// decoded once for all, and links copy its parts as they are.
let parsed = { search: "", params: new URLSearchParams() };

function paramsOf(search: string): URLSearchParams {
  if (parsed.search !== search) parsed = { search, params: new URLSearchParams(search) };
  return parsed.params;
}

function withChanges(search: string, changes: Query): string {
  const kept = search
    .replace(/^\?/, "")
    .split("&")
    .filter((part) => part && !Object.hasOwn(changes, part.split("=", 1)[0]!));
  const added = Object.entries(changes)
    .filter(([, value]) => value != null && value !== "")
    .map(([name, value]) => new URLSearchParams({ [name]: String(value) }).toString());
  return [...kept, ...added].join("&");
}

/** The query of the address bar, which holds all that a link must bring back. */
export function useAddress() {
  const { pathname, search } = useLocation();
  const navigate = useNavigate();
  return {
    params: paramsOf(search),
    /** A link's target: this address with some values changed, or removed if undefined. */
    to: (changes: Query, path = pathname) => ({
      pathname: path,
      search: withChanges(search, changes),
    }),
    /** Go there. It starts from the live address, so two changes in a row both count. */
    change: (changes: Query, { path = pathname, replace = false } = {}) =>
      void navigate(
        { pathname: path, search: withChanges(location.hash.split("?")[1] ?? "", changes) },
        { replace },
      ),
  };
}

/** A view's option, kept in the address unless it has its default. Given `allowed`, no other. */
export function useOption<Value extends string = string>(
  name: string,
  fallback: NoInfer<Value>,
  allowed?: Partial<Record<Value, unknown>>,
): [Value, (value: Value) => void] {
  const { params, change } = useAddress();
  const given = params.get(name);
  const value = given !== null && (!allowed || Object.hasOwn(allowed, given)) ? given : fallback;
  return [
    value as Value,
    (next) => change({ [name]: next === fallback ? undefined : next }, { replace: true }),
  ];
}
