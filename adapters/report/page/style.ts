export const STYLE = `
:root { color-scheme: light dark; --page: #fff; --card: #f6f8fa; --ink: #1f2328; --faint: #59636e; --rule: #d1d9e0;
  --good: #1a7f37; --bad: #cf222e; --open: #9a6700; --link: #0969da; --added: #dafbe1; --removed: #ffebe9 }
@media (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --card: #151b23; --ink: #e6edf3; --faint: #9198a1; --rule: #3d444d;
    --good: #3fb950; --bad: #ff7b72; --open: #d29922; --link: #58a6ff; --added: #12361f; --removed: #421b1e }
}
* { box-sizing: border-box }
body { max-width: 62rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
header { display: flex; flex-wrap: wrap; gap: .8rem; align-items: center }
h1 { margin: 0; font-size: 1.9rem }
h2 { margin: 0 0 .4rem; font-size: 1.25rem }
h3 { margin: 1.1rem 0 .3rem; font-size: 1rem }
summary h2 { display: inline; margin-right: .3rem }
p { margin: .4rem 0 }
a { color: var(--link) }
small, dt, th { color: var(--faint); font-size: .82rem; font-weight: 400 }
code, pre { font: .82rem/1.5 ui-monospace, Menlo, Consolas, monospace }
pre { margin: .3rem 0; border: 1px solid var(--rule); border-radius: 6px; white-space: pre-wrap; tab-size: 4 }
pre span { display: block; padding: 0 .6rem }
.added { background: var(--added) }
.removed { background: var(--removed) }
.hunk { background: var(--card); color: var(--faint) }
.prose { white-space: pre-line; max-height: 24rem; overflow-y: auto }
.mission { font-size: 1.1rem }
.verdict { padding: .5rem .8rem; border-left: 3px solid var(--good); background: var(--card) }
.good { color: var(--good) }
.bad, .cull, .timeout { color: var(--bad) }
.open, .warning { color: var(--open) }
.plain { color: var(--faint) }
.review, .pass { color: var(--link) }
.badge { padding: .05rem .55rem; border: 1px solid; border-radius: 1rem; font-size: .82rem; white-space: nowrap }
header .badge { font-size: 1rem; font-weight: 600 }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: .5rem; margin: .8rem 0 }
dl div { padding: .5rem .8rem; border-radius: 6px; background: var(--card) }
dd { margin: 0; font-size: 1.2rem; font-weight: 600 }
section, .chapter { margin-top: 1rem; padding-top: 1rem; border-top: 1px solid var(--rule) }
summary { padding: .2rem 0; cursor: pointer }
.lane { margin: .5rem 0; padding: .2rem .7rem; border: 1px solid var(--rule); border-radius: 6px }
.entry, .file, .finding > div, .arm > div { margin-left: 1rem }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { padding: .25rem .8rem .25rem 0; text-align: left; vertical-align: top; border-bottom: 1px solid var(--rule) }
.checkpoints td { white-space: nowrap }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(16rem, 1fr)); gap: 1rem 3rem }
.spend :is(td, th):nth-child(n + 2), .units :is(td, th):nth-child(n + 4) { text-align: right }
.units td { padding-block: 0; border: 0; font-size: .85rem; line-height: 24px; white-space: nowrap }
.units td:nth-child(2) { width: 60%; min-width: 6rem }
.units .note td { padding-left: 1rem; color: var(--faint); line-height: 1.3; white-space: normal; overflow-wrap: anywhere }
.units td > svg, .lanes > svg { display: block; width: 100%; height: 24px }
rect { fill: currentColor }
line { stroke: currentColor; stroke-width: 2 }
line.warning { stroke-dasharray: 4 2 }
text { fill: var(--page); font-size: 12px }
.mark { display: inline-block; margin-right: 1rem; padding-left: .35rem; border-left: 2px solid }
.mark.warning { border-left-style: dashed }
.dots { white-space: nowrap }
.dots i { display: inline-block; width: 8px; height: 8px; margin-right: 2px; border-radius: 2px; background: currentColor }
.lanes { display: grid; grid-template-columns: fit-content(30%) minmax(0, 1fr); gap: 3px .8rem; margin: .8rem 0 }
.lanes small { display: flex; justify-content: space-between }
@media (max-width: 40rem) {
  .units :is(td, th):nth-child(n + 5) { display: none }
  .entry, .file { margin-left: 0 }
  .checkpoints thead, .checkpoints td:empty { display: none }
  .checkpoints tr { display: flex; flex-wrap: wrap; padding: .3rem 0; border-bottom: 1px solid var(--rule) }
  .checkpoints td { padding-block: 0; border: 0; white-space: normal }
}
`;
