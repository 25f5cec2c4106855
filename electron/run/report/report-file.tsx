import { writeFile } from 'atomically';
import { renderToStaticMarkup } from 'react-dom/server';
import type { RunReport } from '#shared/report/report';
import { Report } from '#shared/report/Report.tsx';
import { REPORT_PAGE_STYLES } from '#shared/report/styles';
import type { PictureStore } from '../../storage/picture-store';

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/** One HTML file that runs no script and loads nothing. */
export function writeReportFile(file: string, report: RunReport, pictures: PictureStore): Promise<void> {
  function pictureUrl(id: string): string | undefined {
    const picture = pictures.load(id);
    return picture && `data:${picture.type};base64,${Buffer.from(picture.bytes).toString('base64')}`;
  }
  const title = `Run report for ${report.project}`;
  const page = (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width" />
        <meta httpEquiv="Content-Security-Policy" content={POLICY} />
        <title>{title}</title>
        <style>{REPORT_PAGE_STYLES}</style>
      </head>
      <body>
        <main>
          <h1>{title}</h1>
          <h2>Started {new Date(report.run.startedAt).toLocaleString()}</h2>
          <Report report={report} pictureUrl={pictureUrl} />
        </main>
      </body>
    </html>
  );
  return writeFile(file, `<!doctype html>${renderToStaticMarkup(page)}`);
}
