// What both reports share: panels stacked over one horizontal axis.
const data = JSON.parse(document.getElementById('data').textContent);
const colours = { blue: '#2368a2', pale: '#8fbfe3', red: '#cf3f36', amber: '#d98a14', green: '#2b8a66', grey: '#616e7c' };

function line(name, colour, points, more) {
  return { type: 'line', name, color: colour, data: points, showSymbol: false, lineStyle: { width: 2 }, ...more };
}

// Each panel is { title, series, counts }; counts keeps its axis to whole numbers.
function draw(axis, panels) {
  const element = document.getElementById('chart');
  const height = (element.clientHeight - 36) / panels.length;
  const last = panels.length - 1;
  const chart = echarts.init(element, null, { renderer: 'svg' });
  chart.setOption({
    animation: false,
    textStyle: { fontFamily: 'system-ui, sans-serif' },
    tooltip: { trigger: 'axis', valueFormatter: value => value == null ? '-' : (+value.toFixed(2)).toLocaleString('en') },
    axisPointer: { link: [{ xAxisIndex: 'all' }] },
    title: panels.map((panel, i) => ({ text: panel.title, left: 55, top: i * height, textStyle: { fontSize: 13 } })),
    legend: panels.map((panel, i) => ({
      data: panel.series.map(series => series.name),
      right: 14, top: i * height, icon: 'roundRect', itemWidth: 14, itemHeight: 6,
    })),
    grid: panels.map((_, i) => ({ left: 60, right: 20, top: i * height + 28, height: height - 42 })),
    xAxis: panels.map((_, i) => ({
      type: 'value', min: 0, max: axis.max, minInterval: 1, gridIndex: i, splitLine: { show: false },
      name: i === last ? axis.name : '', nameLocation: 'middle', nameGap: 28,
      axisLabel: { show: i === last }, axisTick: { show: i === last },
    })),
    yAxis: panels.map((panel, i) => ({
      type: 'value', gridIndex: i, splitNumber: 3, minInterval: panel.counts ? 1 : 0,
      axisLine: { show: false }, axisTick: { show: false },
    })),
    series: panels.flatMap((panel, i) => panel.series.map(series => ({ ...series, xAxisIndex: i, yAxisIndex: i }))),
  });
  window.addEventListener('resize', () => chart.resize());
}
