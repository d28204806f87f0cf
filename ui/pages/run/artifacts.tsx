import { Download, Paperclip } from "lucide-preact";
import type { VNode } from "preact";
import type { Artifact } from "../../../src/domain/run/artifacts.ts";
import { runQuery, sendRequest } from "../../api/client.ts";
import { Button } from "../../components/button.tsx";
import { closeDialog, Dialog, openDialog } from "../../components/dialog.tsx";
import { Notice } from "../../components/notice.tsx";
import { Cell, Row } from "../../components/row.tsx";
import { Card, Section } from "../../components/section.tsx";
import { showToast } from "../../components/toast.tsx";
import { formatBytes } from "../../lib/format.ts";
import { saveFile } from "../../lib/save_file.ts";

export function Artifacts({ artifacts }: { artifacts: Artifact[] }): VNode {
  return (
    <Section title="Artifacts" count={artifacts.length}>
      <Card>
        {artifacts.map((artifact) => (
          <Row key={artifact.id}>
            <Paperclip class="muted" />
            <span class="grow truncate">{artifact.name}</span>
            <Cell wideOnly>
              <code class="muted" title={`SHA-256 ${artifact.sha256}`}>{artifact.sha256.slice(0, 12)}</code>
            </Cell>
            <Cell width={64} alignEnd>
              <span class="muted">{formatBytes(artifact.bytes)}</span>
            </Cell>
            <Button
              kind="icon"
              icon={Download}
              label={`Download ${artifact.name}`}
              onClick={() => downloadVerifiedArtifact(artifact).catch(showToast)}
            />
          </Row>
        ))}
      </Card>
    </Section>
  );
}

/** Asks first if the stored copy no longer has the hash that was recorded. */
async function downloadVerifiedArtifact(artifact: Artifact): Promise<void> {
  const { verified, actual_sha256 } = await runQuery("run artifact verify", { artifact_id: artifact.id });
  if (verified || !actual_sha256) return downloadArtifact(artifact);
  const confirmDownload = (): void => {
    closeDialog();
    downloadArtifact(artifact).catch(showToast);
  };
  openDialog(
    <Dialog label="Changed artifact">
      <div class="padded">
        <Notice
          tone="warning"
          title={`${artifact.name} has changed since the run added it`}
          action={<Button label="Download anyway" onClick={confirmDownload} />}
        >
          Its SHA-256 was {artifact.sha256.slice(0, 12)} and is now {actual_sha256.slice(0, 12)}.
        </Notice>
      </div>
    </Dialog>,
  );
}

async function downloadArtifact({ id, name }: Artifact): Promise<void> {
  saveFile(name, await (await sendRequest(`artifacts/${id}`)).blob());
}
