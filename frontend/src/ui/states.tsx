/** What stands in for content: while it loads, when there is none, and when it has failed. */

import type { ComponentChildren } from "preact";
import type { Notice } from "../app/api";
import { Icon, type IconName } from "./Icon";

export function Loading({ children = "Loading" }: { children?: ComponentChildren }) {
  return (
    <div class="state loading" role="status">
      <span class="spinner" />
      <p>{children}</p>
    </div>
  );
}

export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="state">
      <span class="emblem">
        <Icon name={props.icon} />
      </span>
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

export function Failure(props: { title: string; cause: string; children?: ComponentChildren }) {
  return (
    <div class="failure" role="alert">
      <Empty icon="alert" title={props.title}>
        <p>{props.cause}</p>
        {props.children}
      </Empty>
    </div>
  );
}

export function Note({ kind, text, detail }: Notice) {
  return (
    <div class={`note ${kind}`} role={kind === "error" ? "alert" : "status"}>
      <Icon name={kind === "info" ? "bulb" : "alert"} />
      <div>
        {text}
        {detail && (
          <details>
            <summary>Details</summary>
            <pre>{detail}</pre>
          </details>
        )}
      </div>
    </div>
  );
}

export function Problem({ text }: { text: string | undefined }) {
  return text ? <Note kind="error" text={text} /> : null;
}
