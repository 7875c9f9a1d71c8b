import fc from 'fast-check';

const PIECES = [
  ...'0179aeEbxoyn_.:,-+#&*!|>%@`\'"\\/?=~[]{}$( \t\n\r\0\x7f\x85\xa0\u2028\ufeffé😀',
  '\n', '\n', '\n  ', ': ', ' #', '---', '...', '<<', 'no', 'On', 'null', 'true', '.inf', '.NaN', '0x1F', '0o7', '1e3', '2001-01-01', '12:30', 'word',
];

/** Strings that change their type or value unless they are quoted or escaped. */
export const edgeCaseString = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(''));

export const { value: edgeCaseValue } = fc.letrec<{ value: unknown }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    edgeCaseString,
    fc.constantFrom(null, true, false, 0, -1, 288, 0.5, 1e21, 1e-7, -1.5e300),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(edgeCaseString, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));
