import { runStatJob, type StatJob } from "./stat_job.ts";

(self as unknown as Pick<Worker, "onmessage">).onmessage = ({ data }: MessageEvent<StatJob>): void =>
  runStatJob(data, "backward");
