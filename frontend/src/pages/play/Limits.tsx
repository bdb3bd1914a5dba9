import { useAbout } from "../../app/hooks";
import { counted } from "../../ui/format";
import { Note } from "../../ui/states";

/** The ways in which a game can be lost without being played, said before they can happen. */
export function Limits({ inRoom = false }) {
  const { public: hosted, grace, idle } = useAbout();
  const seconds = (count: number) => counted(count, "second");
  const ways = [
    ...(idle ? [`make no move for ${seconds(idle)}, paused or not`] : []),
    ...(hosted ? [`leave its page for ${seconds(grace)}`, "start another"] : []),
  ];
  const any = new Intl.ListFormat("en", { type: "disjunction" }).format(ways);
  const lines = [
    inRoom &&
      `A room does not wait. Leave this page for ${seconds(grace)} before the start, and you have left the room. After the start, the game goes on while you are away.`,
    any && `A game here counts as lost if you ${any}.`,
  ].filter(Boolean);
  return lines.length ? <Note kind="info" text={lines.join(" ")} /> : null;
}
