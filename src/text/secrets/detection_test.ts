import assert from "node:assert/strict";
import * as fc from "fast-check";
import { maskDocument } from "../document_masking.ts";
import { MASK, maskArguments, maskFileText, maskSecrets } from "../masking.ts";
import { StreamMasker } from "../stream_masker.ts";
import { computeFingerprint, findFingerprintSpans } from "./fingerprints.ts";
import { extractDotenvSecrets } from "./variables.ts";

const PASSWORDS = ["Tr0ub4dor&3horse", "correct-horse-battery", "S3cure!Pass2024", "q8Zr2LmX9vTk41Hs", "hunter22"];
/** In each template, § stands for the password. */
const TEMPLATES = [
  "production:\n  password: §\n  host: db",
  "  password: '§' # rotated\r\n",
  "    environment:\n      - POSTGRES_PASSWORD=§\n",
  '      - "MYSQL_ROOT_PASSWORD=§"',
  "      RABBITMQ_DEFAULT_PASS: '§'",
  "    environment: { DB_PASSWORD: §, DB_USER: app }",
  "  password: |\n    §\n  user: app",
  "- name: DB_PASSWORD\n  value: §\n",
  '{"name": "DB_PASSWORD", "value": "§"}',
  '[database]\npassword = "§"\n',
  "[client]\npassword = §\n",
  '{"db":{"clientSecret":"§","user":"app"}}',
  '{"Output":"{\\"password\\":\\"§\\"}\\n"}',
  "spring.datasource.password=§\n",
  "export SMTP_PASS=§ && npm start",
  "ENV ADMIN_PASSWORD §",
  "<password>§</password>",
  '<add key="SmtpPassword" value="§" />',
  "define('DB_PASSWORD', '§');",
  "connect(user='app', password='§')",
  "Server=db;User Id=sa;Password=§;Encrypt=true",
  "Driver={ODBC};Uid=sa;Pwd=§;",
  "host=db user=app password=§ dbname=shop",
  "postgres://app:§@db/shop",
  "app:§@tcp(db:3306)/shop",
  "jdbc:oracle:thin:scott/§@db:1521",
  "CREATE USER 'app'@'%' IDENTIFIED BY '§';",
  "ALTER ROLE app WITH PASSWORD '§';",
  "machine example.com login app password §",
  "requirepass §",
  "The staging password: §.",
  "Run `deploy --password §` first",
  "deploy --db-password=§ --force",
  "deploy --client-secret '§'",
  "curl -s -u admin:§ https://example.com",
  'curl --user "admin:§" https://example.com',
  "mysql -u root -p§ shop",
  "mysqldump -h db \\\n  -p§ shop",
  "docker login -u app -p § registry.example.com",
  "sshpass -p § ssh -p 2222 host",
  "redis-cli -h cache -a § ping",
  "sqlcmd -S db -U sa -P §",
  "openssl rsa -passin pass:§ -in key.pem",
  "keytool -list -storepass §",
  "aws configure set aws_secret_access_key §",
];
const ORDINARY_TEXTS = [
  "password = request.form['password']; const secret = process.env.JWT_SECRET; token = tokens[0]",
  "interface Login { password: string; secret: Uint8Array; token?: OAuth2Token }",
  "fn login(password: &str, secret: Option<String>, key: u64) { auth::password::verify_v2(password) }",
  "connect(user=user, password=db_password2)\nself.password = password1\nPASSWORD=settings.DB_PASSWORD",
  'print("password: " + value + "!"); labels = { "password": "Mot de passe", "secret": "Geheimnis" }',
  "password: ${DB_PASSWORD}\npassword: <%= ENV['DB_PASSWORD'] %>\ntoken: ${{ secrets.TOKEN }}\nAPI_KEY=your-api-key",
  "DB_PASSWORD=changeme DB_PASSWORD=$PASSWORD PASSWORD_MIN_LENGTH=12 TOKEN_FILE=/run/token PWD=/home/app",
  "--- PASS: TestLogin2 (0.00s)\nPASS: test-login-2.sh\n# pass 12\ntests/test_auth.py::test_password PASSED",
  '{ token: "keyword.operator2", key: "user-42" } // Reset the password: users forget it.',
  "Use --password to set it, or the --token option. Usage: login --password PASSWORD --no-password",
  "docker run -u 1000:1000 -p 8080:80 mysql && git push -u origin main && mkdir -p build2 && mysql -p shop",
  "chroot --user=nobody:+65535 jail; Regex::new(r'(?-u:abc123)')",
  "for(b in{file:!0,password:!0,image:!0})",
  "openssl req -new -key key.pem; jest --passWithNoTests src2; sort --key 2 data.txt",
];

function fillTemplate(template: string, value: string) {
  return template.replace("§", () => value);
}

Deno.test("a password is masked in each configuration format, connection string and command line", () => {
  const failures = TEMPLATES.flatMap((template) =>
    PASSWORDS.map((password) => maskSecrets(fillTemplate(template, password)))
      .filter((masked) => masked !== fillTemplate(template, MASK))
  );
  assert.deepEqual(failures, []);
});

Deno.test("ordinary code, prose, placeholders and test output are not masked", () => {
  assert.deepEqual(ORDINARY_TEXTS.map((text) => maskSecrets(text)), ORDINARY_TEXTS);
});

Deno.test("a plain word is a password in a configuration file, and an identifier in source code", () => {
  for (
    const [path, text] of [["db.yml", "  password: § # old"], ["my.cnf", "password = §"], ["a.toml", "secret = '§'"]]
  ) {
    for (const value of ["swordfish", "Swordfish", "open sesame now", "p(ss{word"]) {
      assert.equal(maskFileText(path, fillTemplate(text, value)), fillTemplate(text, MASK));
    }
  }
  assert.equal(maskFileText("login.py", "password = swordfish"), "password = swordfish");
  assert.equal(maskFileText("locales/de.yml", "  password: Kennwort"), "  password: Kennwort");
});

Deno.test("a flag identifies the next argument as a secret, whatever its value", () => {
  for (const command of ["deploy --password §", "node a.js -u admin:§", "mysql -p§ shop", "gh --token=§"]) {
    for (const value of ["swordfish", "two words;'$"]) {
      const buildArgv = (value: string) => command.split(" ").map((arg) => fillTemplate(arg, value));
      assert.deepEqual(maskArguments(buildArgv(value)), buildArgv(MASK));
    }
  }
  const argv = ["docker", "run", "-u", "app:staff", "-p", "80:80", "image", "--password-file", "a1.txt"];
  assert.deepEqual(maskArguments(argv), argv);
});

Deno.test("masking is idempotent, and a stream in any chunks is masked like the whole text", async () => {
  const secretText = fc.tuple(fc.constantFrom(...TEMPLATES), fc.constantFrom(...PASSWORDS))
    .map(([template, password]) => fillTemplate(template, password));
  const texts = fc.array(fc.oneof(secretText, fc.constantFrom(...ORDINARY_TEXTS)), { maxLength: 4 });
  await fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 40 }), (texts, size) => {
      const text = texts.join("\n\n");
      const expected = maskSecrets(text);
      assert.equal(maskSecrets(expected), expected);
      const masker = new StreamMasker([]);
      let streamed = "";
      for (let offset = 0; offset < text.length; offset += size) {
        streamed += masker.push(text.slice(offset, offset + size));
      }
      assert.equal(streamed + masker.end(), expected);
    }),
    { seed: 1, numRuns: 150 },
  );
});

Deno.test("a .env file yields its secrets, and no placeholder or ordinary value", () => {
  const text = [
    "\uFEFFexport DB_PASSWORD=swordfish # local",
    'SESSION_SECRET="two words"',
    "# OLD_TOKEN='abc123def'",
    "MAILER=q8Zr2LmX9vTk41Hs",
    "DATABASE_URL=postgres://app:p%40ss-word9@localhost:5432/shop",
    ...["HOST=localhost", "DEBUG=true", "PORT=3000", "API_KEY=your-api-key-here", "AUTH_URL=https://example.com/a"],
    ...["POSTGRES_USER=storefront", "POSTGRES_PASSWORD=storefront", "REDIS_PASSWORD=null", "JWT_SECRET=${OTHER}"],
    ...["APP_NAME=Shop2Go4You2024", "MODEL=gpt-4o-2024-08-06", "ENDPOINT_A=s3.eu-west-1.example.com"],
  ].join("\r\n");
  const expected = ["swordfish", "two words", "abc123def", "q8Zr2LmX9vTk41Hs", "p%40ss-word9", "p@ss-word9"];
  assert.deepEqual(extractDotenvSecrets(text, false), expected);
  assert.deepEqual(extractDotenvSecrets(text, true), ["q8Zr2LmX9vTk41Hs"]);
});

Deno.test("a command in a document is marked as masked when it loses an argument", () => {
  const spec = { argv: ["deploy", "--password", "swordfish"], env: { DB_PASS: "opensesame", CI: "1" }, masked: false };
  const expected = { argv: ["deploy", "--password", MASK], env: { DB_PASS: MASK, CI: "1" }, masked: true };
  assert.deepEqual(maskDocument({ spec }), { spec: expected });
});

Deno.test("a fingerprint finds its string at every offset", async () => {
  await fc.assert(
    fc.property(fc.string(), fc.string({ minLength: 6, unit: "grapheme" }), fc.string(), (before, secret, after) => {
      const text = before + secret + after;
      const spans = findFingerprintSpans(text, computeFingerprint(secret));
      assert.ok(spans.some(([start]) => start === before.length));
      for (const span of spans) assert.equal(text.slice(...span), secret);
    }),
    { seed: 1 },
  );
});
