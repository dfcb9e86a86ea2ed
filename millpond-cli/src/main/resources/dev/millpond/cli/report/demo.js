const over = field => data.samples.map(sample => [sample.second, sample[field] ?? null]);
const opened = data.samples.map(sample => [sample.second, sample.inUse + sample.idle]);
const filled = { areaStyle: { opacity: 1 }, lineStyle: { width: 0 } };
const outage = labelled => ({
  markArea: {
    silent: true,
    itemStyle: { color: 'rgba(207, 63, 54, 0.09)' },
    label: { show: labelled, color: colours.red, position: 'top' },
    data: data.spans.map(span => [{ name: span.label, xAxis: span.from }, { xAxis: span.to }]),
  },
});

const requests = { title: 'Requests a second', series: [
  line('sent', colours.blue, over('load'), outage(true)),
  line('failed', colours.red, over('errorRate')),
] };
const servers = data.samples[0].servers;
const byServer = (title, field) => ({ title, series: servers.map((server, i) => line(
  server.name,
  [colours.grey, colours.amber, colours.green][i],
  data.samples.map(sample => [sample.second, sample.servers[i][field] ?? null]),
  i === 0 && outage(false),
)) });

draw({ name: 'seconds', max: Math.ceil(data.samples.at(-1).second - 0.5) }, servers.length ? [
  requests,
  byServer('Reads a second', 'reads'),
  byServer('Writes a second', 'writes'),
  byServer('Lag, seconds', 'lagSeconds'),
] : [
  requests,
  { title: 'Connections', counts: true, series: [
    line('open', colours.pale, opened, { ...filled, ...outage(false) }),
    line('in use', colours.blue, over('inUse'), filled),
  ] },
  { title: 'Threads', counts: true, series: [
    line('in the pool', colours.green, over('threads'), outage(false)),
    line('waiting for a connection', colours.amber, over('waiters')),
  ] },
  { title: 'p99, ms', series: [
    line('response', colours.grey, over('p99Millis'), { connectNulls: true, ...outage(false) }),
    line('wait for a connection', colours.amber, over('waitP99Millis'), { connectNulls: true }),
  ] },
]);
