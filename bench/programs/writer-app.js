// Usage: writer-app.js stock|fast WORKLOADS CHARTS OUTDIR
const { App, Chart } = require('cdk8s');
const { Deployment, ServiceAccount } = require('cdk8s-plus-28');

const [writer, workloads, chartCount, outdir] = process.argv.slice(2);
const app = new App({ outdir });
const charts = Array.from({ length: Number(chartCount) }, (_, i) => new Chart(app, `chart-${i}`));
for (let i = 0; i < Number(workloads); i++) {
  const chart = charts[i % charts.length];
  new Deployment(chart, `service-${i}`, {
    serviceAccount: new ServiceAccount(chart, `account-${i}`),
    containers: [{ image: `registry.example.com/shop/service-${i}:1.0.0`, portNumber: 8080 }],
  });
}

if (writer === 'fast') require('cdk8s-workload-identity').FastWriter.synth(app);
else app.synth();
