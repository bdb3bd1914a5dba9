import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { Bot } from "../app/api";
import { Icon, type IconName } from "./Icon";

interface ButtonProps {
  icon?: IconName;
  primary?: boolean;
  disabled?: boolean;
  pressed?: boolean;
  /** Without it, the button submits its form. */
  onClick?: () => void;
  children: ComponentChildren;
}

/** After a click, the keys go back to the page: Space must not press the button again. */
function clicked(action?: () => void) {
  return (event: MouseEvent) => {
    if (event.detail) (event.currentTarget as HTMLElement).blur();
    action?.();
  };
}

export function Button({ icon, primary, disabled, pressed, onClick, children }: ButtonProps) {
  return (
    <button
      type={onClick ? "button" : "submit"}
      class={primary ? "button primary" : "button"}
      disabled={disabled}
      aria-pressed={pressed}
      onClick={clicked(onClick)}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton(props: {
  icon: IconName;
  label: string;
  primary?: boolean;
  disabled?: boolean;
  onClick: () => void;
}) {
  return (
    <button
      type="button"
      class={props.primary ? "icon-button primary" : "icon-button"}
      aria-label={props.label}
      title={props.label}
      disabled={props.disabled}
      onClick={clicked(props.onClick)}
    >
      <Icon name={props.icon} />
    </button>
  );
}

interface ChoiceProps<T> {
  label: string;
  options: readonly (readonly [value: T, label: string])[];
  value: T;
  onChange: (value: T) => void;
}

export function Segments<T>({ label, options, value, onChange }: ChoiceProps<T>) {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {options.map(([each, text]) => (
        <label key={text}>
          <input
            type="radio"
            name={name}
            checked={each === value}
            onChange={() => onChange(each)}
          />
          <span>{text}</span>
        </label>
      ))}
    </div>
  );
}

/** Once closed, a list that was clicked leaves the keys to the page. A keyboard keeps its place. */
export function Select<T>({ label, options, value, onChange }: ChoiceProps<T>) {
  return (
    <select
      aria-label={label}
      value={options.findIndex(([each]) => each === value)}
      onPointerDown={({ currentTarget }) => currentTarget.setAttribute("data-clicked", "true")}
      onBlur={({ currentTarget }) => currentTarget.removeAttribute("data-clicked")}
      onChange={({ currentTarget }) => {
        const chosen = options[currentTarget.selectedIndex];
        if (chosen) onChange(chosen[0]);
        if (currentTarget.dataset.clicked) currentTarget.blur();
      }}
    >
      {options.map(([, text], index) => (
        <option key={index} value={index}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function botOptions(bots: Bot[]): [string, string][] {
  return bots.map((bot) => [bot.id, bot.level ? `${bot.family}, level ${bot.level}` : bot.name]);
}

export function speedOptions(speeds: number[], now?: number): [number, string][] {
  const all = [...new Set([...speeds, now ?? 1])].sort((one, other) => one - other);
  return all.map((speed) => [speed, `${{ 0.25: "¼", 0.5: "½" }[speed] ?? speed}×`]);
}

/** A heading beside a control that has a label of its own for screen readers. */
export function Field(props: { label: string; wide?: boolean; children: ComponentChildren }) {
  return (
    <div class={props.wide ? "field wide" : "field"}>
      <span aria-hidden="true">{props.label}</span>
      {props.children}
    </div>
  );
}

export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <h2>{props.title}</h2>
      {props.children}
      <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
    </dialog>
  );
}

export type KeyList = readonly (readonly [keys: string, meaning: string])[];

export function Keys({ keys }: { keys: KeyList }) {
  return (
    <dl class="keys">
      {keys.map(([names, meaning]) => (
        <div key={names}>
          <dt>
            {names.split(" ").map((name) => (
              <kbd key={name}>{name}</kbd>
            ))}
          </dt>
          <dd>{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}
