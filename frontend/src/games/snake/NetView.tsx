/** An evolved net, lit by what flows through it. */

export interface Net {
  nodes: { label: string; x: number; y: number; value: number }[];
  links: [source: number, target: number, weight: number][];
  chosen: number;
}

const [WIDTH, HEIGHT, LEFT, RIGHT] = [380, 440, 112, 66];

export function netIn(data: unknown): Net | null {
  const net = (data as { net?: Net } | null | undefined)?.net;
  const valid = Array.isArray(net?.nodes) && Array.isArray(net.links);
  return valid && net.nodes.every(Boolean) && net.links.every(Array.isArray) ? net : null;
}

export function NetView({ net: { nodes, links, chosen } }: { net: Net }) {
  const x = (node: Net["nodes"][number]) => LEFT + node.x * (WIDTH - LEFT - RIGHT);
  const flows = links.map(([source, , weight]) => weight * (nodes[source]?.value ?? 0));
  const most = Math.max(1e-9, ...flows.map(Math.abs));
  return (
    <svg class="net" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label="The net">
      {links.map(([source, target], nth) => {
        const [from, to, flow] = [nodes[source], nodes[target], flows[nth] ?? 0];
        const share = Math.abs(flow) / most;
        return (
          from &&
          to && (
            <line
              key={nth}
              class={flow > 0 ? "up" : flow < 0 ? "down" : ""}
              x1={x(from)}
              y1={from.y * HEIGHT}
              x2={x(to)}
              y2={to.y * HEIGHT}
              stroke-width={0.5 + 3.5 * share}
              opacity={0.14 + 0.8 * share}
            />
          )
        );
      })}
      {nodes.map((node, nth) => (
        <g key={nth} transform={`translate(${x(node)} ${node.y * HEIGHT})`}>
          <circle r={nth === chosen ? 10 : 7} class={nth === chosen ? "rim chosen" : "rim"} />
          <circle
            r={6}
            class={node.value < 0 ? "down" : "up"}
            opacity={Math.min(1, Math.abs(node.value))}
          />
          <text
            x={node.x ? 15 : -12}
            y={4}
            text-anchor={node.x ? "start" : "end"}
            class={nth === chosen ? "chosen" : undefined}
          >
            {String(node.label)}
          </text>
        </g>
      ))}
    </svg>
  );
}
