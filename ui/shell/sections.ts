import {
  BookOpen,
  CodeXml,
  GitPullRequest,
  ListTodo,
  type LucideIcon,
  Play,
  RefreshCw,
  ScrollText,
} from "lucide-preact";
import type { Section } from "../lib/links.ts";

/** The pages of a project. Pressing G and then `key` navigates to the page. */
export const SECTIONS: { section: Section; icon: LucideIcon; key: string }[] = [
  { section: "tasks", icon: ListTodo, key: "t" },
  { section: "runs", icon: Play, key: "r" },
  { section: "reviews", icon: GitPullRequest, key: "q" },
  { section: "context", icon: ScrollText, key: "x" },
  { section: "knowledge", icon: BookOpen, key: "w" },
  { section: "code", icon: CodeXml, key: "s" },
  { section: "sync", icon: RefreshCw, key: "y" },
];
