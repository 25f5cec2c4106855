import { expect, test } from 'vitest';
import { loadParser } from '../../support/tree-sitter';
import { faultsIn, revertedHunks, withFault } from './faults';

const SOURCES = {
  'javascript a.jsx': 'function f(n) {\n  if (n > 1) db.save(n);\n  show("é😀", true);\n}',
  'typescript a.ts': 'type T = 5;\nfunction f(n: T) {\n  if (n > 1) db.save(n);\n  show(true);\n}',
  'python a.py': 'def f(n):\n    """Doc"""\n    if n > 1:\n        db.save(n)\n    show(True)\n',
  'ruby a.rb': 'def f(n)\n  if n > 1\n    db.save(n)\n  end\n  show(true)\nend\n',
  'go a.go': 'package a\nfunc f(n int) {\n\tif n > 1 {\n\t\tdb.Save(n)\n\t}\n\tshow(true)\n}\n',
  'rust a.rs': 'fn f(n: i32) {\n\n  if n > 1 {\n    db.save(n);\n  }\n  show(true);\n}\n',
  'java A.java': 'class A { void f(int n) {\n  if (n > 1) db.save(n);\n  show(true);\n} }',
  'php a.php': '<?php\nfunction f($n) {\n  if ($n > 1) $db->save($n);\n  show(true);\n}',
  'c-sharp A.cs': 'class A { void F(int n) {\n  if (n > 1) db.Save(n);\n  Show(true);\n} }',
  'cpp a.cpp': 'void f(int n) {\n  if (n > 1) db.save(n);\n  show(true);\n}',
};

test.each(Object.entries(SOURCES))(
  'plants each kind of fault in %s, and the code still parses',
  async (name, source) => {
    const [grammar, file] = name.split(' ') as [string, string];
    const faults = await faultsIn(file, source);
    expect(faults.map(({ kind }) => kind)).toEqual(['negate', 'constant', 'swallow', 'drop', 'constant']);
    const parser = await loadParser(grammar);
    for (const fault of faults)
      expect(parser.parse(withFault(source, fault))!.rootNode.hasError, fault.to).toBe(false);
  },
);

test('answers a swallowed request, and leaves logs and lines that read RELEVO_CHECK alone', async () => {
  const source = `const reply = await fetch('/a', { method: 'POST' });\nconsole.log(reply);\nif (!process.env.RELEVO_CHECK) charge(5);\n`;
  expect((await faultsIn('a.js', source)).map((fault) => withFault(source, fault).split('\n')[0])).toEqual([
    'const reply = await Promise.resolve(Response.json({}));',
  ]);
});

test('reverts a hunk in any language, wherever its lines have moved', () => {
  const patch =
    '--- a\n+++ b\n@@ -1 +1 @@\n-<h1>Old</h1>\n+<h1>New</h1>\n@@ -3,0 +4 @@\n+<p>Gone since</p>\n@@ -5 +6 @@\n-<a  >\n+<a>\n';
  const source = '<nav></nav>\n<h1>New</h1>\n<a>\n';
  expect(
    revertedHunks('a.html', source, patch).map((fault) => [fault.line, withFault(source, fault)]),
  ).toEqual([[2, '<nav></nav>\n<h1>Old</h1>\n<a>\n']]);
});
