/** The page creates its own repository. */
export default { covers: ["docs/proof.md"], expectedOutput: [/Verification: verified/] };
