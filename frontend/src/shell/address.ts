import { useLocation, useNavigate } from "react-router";

import type { Query } from "@/api/client";

function withChanges(search: string, changes: Query): string {
  const params = new URLSearchParams(search);
  for (const [name, value] of Object.entries(changes)) {
    if (value == null || value === "") params.delete(name);
    else params.set(name, String(value));
  }
  return params.toString();
}

/** The query of the address bar, which holds all that a link must bring back. */
export function useAddress() {
  const { pathname, search } = useLocation();
  const navigate = useNavigate();
  return {
    params: new URLSearchParams(search),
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
