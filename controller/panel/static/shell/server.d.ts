// What the server sends and takes. Do not edit: `python -m tests.page_types` writes this file.

/** The value of each topic, by its name. */
export type Topics = { [M in Extract<StreamMessage, { type: "topic" }> as M["name"]]: M["value"] };
/** Each event, by its type. */
export type Events = { [M in Exclude<StreamMessage, { type: "topic" }> as M["type"]]: M };

export type Gets = {
  "/api/camera/cameras": Record<string, string>;
  "/api/camera/look": CameraReading;
  "/api/classroom/explanation": ExplanationReply;
  "/api/exhibit": VisitorsView;
  "/api/exhibit/hours": HoursShown;
  "/api/exhibit/staff": StaffView;
  "/api/guests": Guests;
  "/api/hand-in": OwnMark | null;
  "/api/health": Health | ExhibitHealth;
  "/api/invitation": Invitation;
  "/api/lists": MarksTable;
  "/api/lists/mark": TeachersMark;
  "/api/manual": ListedPage[];
  "/api/manual/page": ShownPage;
  "/api/manual/search": SearchResults;
  "/api/match": MatchTopic;
  "/api/me": Me;
  "/api/scene": PictureScene;
  "/api/setup": RigForm;
  "/api/setup/board": BoardReport;
  "/api/setup/check": RigChecks;
  "/api/setup/guide": GuideStatus;
  "/api/setup/ports": PortList;
  "/api/setup/toys": ToyOffers;
  "/api/state": State;
};

export type Posts = {
  "/api/answer": { body: Answer; reply: Done };
  "/api/begin": { body: BeginBody; reply: State };
  "/api/camera/again": { body: Record<string, never>; reply: CameraView | null };
  "/api/camera/cancel": { body: Record<string, never>; reply: CameraView | null };
  "/api/camera/choose": { body: Choice; reply: CameraView | null };
  "/api/camera/learn": { body: Learning; reply: CameraView | null };
  "/api/camera/marks": { body: Marks; reply: CameraView | null };
  "/api/camera/photograph": { body: Learning; reply: CameraView | null };
  "/api/camera/use": { body: Record<string, never>; reply: CameraView | null };
  "/api/elsewhere": { body: GoOn; reply: State };
  "/api/exhibit/elsewhere": { body: Record<string, never>; reply: Done };
  "/api/exhibit/go-on": { body: Record<string, never>; reply: Done };
  "/api/exhibit/hours": { body: HoursWanted; reply: HoursShown };
  "/api/exhibit/press": { body: Pressed; reply: Done };
  "/api/exhibit/rest": { body: Record<string, never>; reply: Done };
  "/api/exhibit/test-message": { body: Record<string, never>; reply: Done };
  "/api/game/adjust": { body: Adjusting; reply: GameTopic };
  "/api/game/preview": { body: PreviewBody; reply: Preview };
  "/api/guests": { body: Joining; reply: Joined };
  "/api/guests/remove": { body: GuestChoice; reply: Guests };
  "/api/hand-in": { body: GuestsList; reply: OwnMark | null };
  "/api/invitation": { body: Record<string, never>; reply: Invitation };
  "/api/lists": { body: ListFiles; reply: AddedLists };
  "/api/lists/names": { body: SettledNames; reply: MarksTable };
  "/api/lists/namesakes": { body: Namesakes; reply: MarksTable };
  "/api/lists/play": { body: ListChoice; reply: ListsState };
  "/api/lists/queue": { body: Queueing; reply: ListsState };
  "/api/lists/queue/play": { body: Record<string, never>; reply: ListsState };
  "/api/lists/reading": { body: ListHints; reply: MarksTable };
  "/api/lists/remove": { body: Removing; reply: MarksTable };
  "/api/lists/task": { body: TaskBody; reply: MarksTable };
  "/api/match": { body: NewMatch; reply: MatchTopic };
  "/api/match/explain": { body: Explaining; reply: MatchTopic };
  "/api/match/finish": { body: MatchSeen; reply: MatchTopic };
  "/api/match/hint": { body: Record<string, never>; reply: MatchTopic };
  "/api/match/move": { body: Tap; reply: MatchTopic };
  "/api/match/step": { body: StepBody; reply: MatchTopic };
  "/api/match/turns": { body: Turns; reply: MatchTopic };
  "/api/match/undo": { body: MatchSeen; reply: MatchTopic };
  "/api/move": { body: MoveBody; reply: State };
  "/api/park": { body: Record<string, never>; reply: State };
  "/api/pause": { body: Record<string, never>; reply: Done };
  "/api/play": { body: Play; reply: State };
  "/api/reopen": { body: Record<string, never>; reply: RigTrouble };
  "/api/resume": { body: Resume; reply: State };
  "/api/setup/arm": { body: ArmChoice; reply: RigReplaced };
  "/api/setup/cancel": { body: Which; reply: ToyOffers };
  "/api/setup/connect": { body: RigSeen; reply: Done };
  "/api/setup/fit": { body: RigSeen; reply: ToyOffers };
  "/api/setup/flash": { body: RigSeen; reply: Done };
  "/api/setup/guide": { body: GuideBody; reply: GuideStatus };
  "/api/setup/guide/act": { body: Act; reply: GuideStatus };
  "/api/setup/guide/jog": { body: Jog; reply: GuideStatus };
  "/api/setup/has-toy": { body: ToyAnswer; reply: RigFileStatus };
  "/api/setup/load": { body: Record<string, never>; reply: RigFileStatus };
  "/api/setup/mode": { body: Mode; reply: RigFileStatus };
  "/api/setup/port": { body: PortChoice; reply: RigFileStatus };
  "/api/setup/save": { body: Entered; reply: RigFileStatus };
  "/api/setup/take": { body: Taken; reply: RigReplaced };
  "/api/setup/toy": { body: Wanted; reply: ToyOffers };
  "/api/setup/try": { body: Entered; reply: Tried };
  "/api/stop": { body: Record<string, never>; reply: Done };
  "/api/turn": { body: Turn; reply: Guests };
  "/api/unpause": { body: Record<string, never>; reply: Done };
};

export type Act = {
  serial: number;
  action: string;
};

export type Activity = "idle" | "playing" | "paused" | "moving" | "checking" | "teaching" | "verifying" | "calibrating" | "stopped" | "failed" | "closed" | "no-rig" | "connecting" | "flashing";

export type AddedLists = {
  lists: MarkRow[];
  task: StatedTask;
  task_words: string;
  totals: string;
  name_doubts: NameDoubt[];
  namesakes: string[];
  with_mistake: number[];
  working: number[];
  list_bytes: number;
  added: number[];
  left_out: string[];
};

export type Adjusting = {
  step?: boolean | null;
  speed?: number | null;
  pace?: number | null;
};

export type AdviceStep = {
  text: string;
  picture: "table" | "power-on" | "camera" | null;
};

export type Answer = {
  id: number;
  answer: boolean | string | Record<string, number[]>;
};

export type ArmChoice = {
  revision: string;
  preset: string;
  fork?: boolean;
};

export type BeginBody = {
  disks?: number | null;
  start?: string | Record<string, number[]> | null;
  speed?: number;
  discard?: boolean;
  confirm?: boolean;
};

export type BoardReport = {
  of: string | null;
  working: boolean;
  text: string;
  error: string | null;
  error_code: string | null;
  entries: Record<string, string[]>;
};

export type Bug = {
  code: string;
  text: string;
};

export type Busy = {
  type: "busy";
  doing: string;
};

export type CameraReading = {
  position: Record<string, number[]> | null;
  why: string;
  doubt: Doubt | null;
  disk: number | null;
  peg: string | null;
};

export type CameraTopicMessage = {
  type: "topic";
  name: "camera";
  value: CameraView | null;
};

export type CameraView = {
  step: "choose" | "mark" | "ready" | "photographing" | "learning" | "done";
  advice: string[];
  start: Record<string, number[]> | null;
  moves: number;
  stands: number;
  pictures: number;
  needed: number;
  proved: number;
  name: string | null;
  resting: boolean;
  may_cancel: boolean;
  pegs: string[];
  pads: boolean;
  incidents: number;
};

export type Choice = {
  source: string;
};

export type ChosenMove = {
  source: string;
  target: string;
};

export type ClassTask = {
  words: string;
  rulings: number;
  list_bytes: number;
};

export type ClearTheView = {
  kind: "clear-the-view";
  id: number;
  text: string;
};

export type ConfirmStart = {
  kind: "confirm-start";
  id: number;
  text: string;
  position: Record<string, number[]>;
  goal: Record<string, number[]>;
  moves: number;
  seconds: number;
  games_left: number | null;
  scrambles: boolean;
  last_position: Record<string, number[]> | null;
  take_off: number[];
  needs_hands: boolean;
  may_put_back: boolean;
};

export type DayCounts = {
  games: number;
  moves: number;
  retries: number;
  stops: number;
  calls: number;
};

export type DesignOffer = {
  working: boolean;
  error: string | null;
  error_code: string | null;
  taken: boolean;
  outdated: boolean;
  found: DesignedToy | null;
};

export type DesignedToy = {
  disks: number[];
  thickness_mm: number;
  peg_height_mm: number;
  seconds: number;
  room_mm: number;
  riser_mm: number;
  table_z: number;
  washer: string | null;
  has_cones: boolean;
  files: string[];
};

export type Directions = {
  stand: string;
  words: Record<string, [string, string]>;
};

export type DiscardGame = {
  kind: "discard-game";
  id: number;
  text: string;
  holding: boolean;
};

export type DiskTakenOff = {
  kind: "disk-taken-off";
  id: number;
  text: string;
};

export type Done = Record<string, never>;

export type Doubt = "blocked" | "missing" | "aloft" | "illegal" | "extra" | "changed" | "moved" | "dark" | "unclear" | "no-picture";

export type EarlierDay = {
  games: number;
  moves: number;
  retries: number;
  stops: number;
  calls: number;
  date: string;
};

export type Ends = {
  foot: number[];
  tip: number[];
};

export type Entered = {
  revision: string;
  entries?: Record<string, string[]>;
};

export type ExhibitHealth = {
  ok: boolean;
  exhibit: string;
};

export type ExhibitHoursTopicMessage = {
  type: "topic";
  name: "exhibit-hours";
  value: HoursShown;
};

export type ExhibitStaffTopicMessage = {
  type: "topic";
  name: "exhibit-staff";
  value: StaffView;
};

export type ExhibitTopicMessage = {
  type: "topic";
  name: "exhibit";
  value: View;
};

export type ExhibitWordingTopicMessage = {
  type: "topic";
  name: "exhibit-wording";
  value: Wording;
};

export type Explaining = {
  disks: number;
};

export type Explanation = {
  disks: number;
  moves: string;
  steps: string[];
  why: string;
  key: Record<string, number[]>;
  walk: string;
  calls: TreeRow[];
  rule: string;
  counts: string[][];
  times: string[];
};

export type ExplanationReply = {
  explanation: Explanation;
  scene: PictureScene;
  obstacle: string | null;
};

export type Field = {
  key: string;
  path: string[];
  kind: "number" | "choice" | "text";
  boxes: number | null;
  value: string[];
  default: string[];
  unit: string | null;
  help: string;
  choices: string[];
  single: boolean;
};

export type FitOffer = {
  working: boolean;
  error: string | null;
  error_code: string | null;
  taken: boolean;
  outdated: boolean;
  found: FittedToy | null;
};

export type FittedToy = {
  placing: Placing | null;
  reasons: string[];
  advice: string[];
};

export type FloorPlan = {
  faces_up: boolean;
  pegs: PlannedPeg[];
  marks: Landmark[];
};

export type ForTheOwner = {
  kind: "for-the-owner";
  id: number;
  text: string;
};

export type FrameDisk = {
  number: number;
  at: number[];
  held: boolean;
  peg: number | null;
};

export type FramePose = {
  tip: number[];
  angle: number;
  joints: number[][];
};

export type FrameTopicMessage = {
  type: "topic";
  name: "frame";
  value: PictureFrame | null;
};

export type FreeTheTool = {
  kind: "free-the-tool";
  id: number;
  text: string;
  position: Record<string, number[]>;
  pose_lost: boolean;
  needs_hands: boolean;
  any_position: boolean;
};

export type GameBegan = {
  type: "game-began";
  time_s: number;
  position: Record<string, number[]>;
  goal: Record<string, number[]>;
  done: number;
  total: number;
  move_s: number;
};

export type GameEnded = {
  type: "game-ended";
  time_s: number;
  position: Record<string, number[]>;
};

export type GameEnding = {
  status: string;
  headline: string;
  seen_by: "camera" | "sensor" | "simulator" | null;
  moves: number;
  seconds: number;
  incidents: string[];
};

export type GameInHand = {
  position: Record<string, number[]>;
  goal: Record<string, number[]>;
  done: number;
  total: number;
  move_s: number;
  move: Move | null;
  result: GameEnding | null;
};

export type GameTopic = {
  in_hand: GameInHand | null;
  speed: number;
  pace: number;
  replay: boolean;
};

export type GameTopicMessage = {
  type: "topic";
  name: "game";
  value: GameTopic;
};

export type GettingReady = {
  type: "getting-ready";
};

export type GoOn = {
  speed?: number;
  step?: boolean | "after";
  confirm?: boolean;
};

export type Guest = {
  id: number | null;
  name: string;
  here: boolean;
};

export type GuestChoice = {
  guest: number;
};

export type Guests = {
  joined: Guest[];
  turn: number | "everyone" | null;
};

export type GuestsList = {
  base64: string;
};

export type GuestsTopicMessage = {
  type: "topic";
  name: "guests";
  value: Guests;
};

export type GuideBody = {
  kind: "checkup" | "calibrate" | "teach" | "verify";
  pegs?: string[] | null;
  lean?: boolean;
};

export type GuideStatus = {
  kind: "checkup" | "calibrate" | "teach" | "verify" | null;
  serial: number;
  step: Step | null;
  deliberate: boolean;
  busy: boolean;
  doing: string;
  lines: Message[];
  ending: string | null;
  error: string | null;
  error_code: string | null;
  details: string;
};

export type Health = {
  ok: boolean;
};

export type HelpForErrorsTopicMessage = {
  type: "topic";
  name: "help-for-errors";
  value: Record<string, string>;
};

export type HomeNow = {
  kind: "home-now";
  id: number;
  text: string;
};

export type HoursShown = {
  line: string;
  week: string[];
  exceptions: string[];
};

export type HoursWanted = {
  week: string[];
  exceptions?: string[];
  replaces?: string | null;
};

export type Invitation = {
  token: string;
  urls: string[];
};

export type InvitationTopicMessage = {
  type: "topic";
  name: "invitation";
  value: string;
};

export type Jog = {
  serial: number;
  axis: "x" | "y" | "z";
  mm: number;
};

export type Joined = {
  token: string;
  id: number | null;
  name: string;
};

export type Joining = {
  name: string;
};

export type Label = {
  text: string;
  at: [number, number];
};

export type Landmark = {
  kind: string;
  words: string;
  at: [number, number];
};

export type LastIncident = {
  time: string;
  text: string;
  position: Record<string, number[]> | null;
  picture: boolean;
};

export type Learning = {
  start?: string | Record<string, number[]> | null;
  speed?: number;
};

export type Line = {
  kind: "guide" | "arm" | "judged";
  start: [number, number];
  end: [number, number];
};

export type ListChoice = {
  id: number;
};

export type ListFile = {
  name: string | null;
  base64: string | null;
  lacking?: "too-large" | "unopened" | "folder";
};

export type ListFiles = {
  files: ListFile[];
};

export type ListHints = {
  id: number;
  names?: string | null;
  fields?: string | null;
  lines?: string | null;
  numbering?: Numbering | null;
};

export type ListMark = {
  file: string;
  verdict: Verdict;
  moves: number;
  shortest: number | null;
  line: number | null;
  position: Record<string, number[]> | null;
  disks: number | null;
  legal_moves: number;
  why: string | null;
  detour: WrongTurn | null;
  bugs: Bug[];
  pegs: Record<string, string>;
  reading: string[];
  code: string | null;
  summary: string;
  findings: string[];
  start: Record<string, number[]>;
  first_moves: ListedMove[];
  mistake: number | null;
  refused: ListedMove | null;
  excerpt: QuotedLine[];
  name_choices: NameChoice[];
  row: string[];
  vote: Vote | null;
};

export type ListStops = {
  type: "list-stops";
  step: number;
  line: number | null;
  disk: number | null;
  source: string | null;
  target: string | null;
  why: string;
  position: Record<string, number[]>;
};

export type ListedMove = {
  disk: number | null;
  source: string;
  target: string;
};

export type ListedPage = {
  name: string;
  title: string;
  kind: string;
};

export type ListedPort = {
  name: string;
  description: string;
  likely: boolean;
};

export type ListsState = {
  version: number;
  played: PlayedList | null;
  waiting: number[];
};

export type ListsTopicMessage = {
  type: "topic";
  name: "lists";
  value: ListsState;
};

export type MarginsCheck = {
  about: string | null;
  working: boolean;
  error: string | null;
  error_code: string | null;
  result: TightestMargin[] | null;
};

export type MarkRow = {
  id: number;
  file: string;
  verdict: Verdict;
  moves: string;
  line: number | null;
  tries: number;
};

export type Marks = {
  marks: Record<string, Ends>;
};

export type MarksTable = {
  lists: MarkRow[];
  task: StatedTask;
  task_words: string;
  totals: string;
  name_doubts: NameDoubt[];
  namesakes: string[];
  with_mistake: number[];
  working: number[];
  list_bytes: number;
};

export type MatchSeen = {
  at?: number | null;
};

export type MatchTopic = {
  match: MatchView | null;
  passing: boolean;
};

export type MatchView = {
  position: Record<string, number[]>;
  goal: Record<string, number[]>;
  made: number;
  by_arm: number;
  left: number;
  fewest: number;
  seen_by: "camera" | "sensor" | "simulator" | null;
  text: string;
  ending: string;
  serial: number;
  turns: boolean;
  explaining: boolean;
  hint: Move | null;
  hints: number;
  last: TappedMove | null;
  incidents: string[];
  held: boolean;
};

export type MatchingPage = {
  name: string;
  title: string;
  kind: string;
  sections: MatchingSection[];
  more: number;
};

export type MatchingSection = {
  title: string;
  anchor: string;
  text: string;
};

export type Me = {
  owner: boolean;
  id: number | null;
  name: string;
};

export type Message = {
  type: "told";
  text: string;
  heading: string;
};

export type MindTheDisk = {
  kind: "mind-the-disk";
  id: number;
  text: string;
};

export type Mode = {
  revision: string;
  practice: boolean;
};

export type Move = {
  disk: number;
  source: string;
  target: string;
};

export type MoveBegan = {
  type: "move-began";
  time_s: number;
  step: number;
  move: Move;
};

export type MoveBody = {
  source: string;
  target: string;
};

export type MoveFinished = {
  type: "move-finished";
  time_s: number;
  step: number;
  move: Move;
  position: Record<string, number[]>;
};

export type Moving = {
  type: "moving";
};

export type NameChoice = {
  goal: string;
  names: string[];
};

export type NameDoubt = {
  lists: number;
  choices: NameChoice[];
};

export type Namesakes = {
  replace: boolean;
};

export type NewMatch = {
  disks?: number | null;
  start?: string | Record<string, number[]> | null;
  goal?: string | Record<string, number[]> | null;
  turns?: boolean;
  confirm?: boolean;
};

export type Notice = {
  type: "notice";
  time_s: number;
  text: string;
  kind: NoticeKind;
  disk: number | null;
};

export type NoticeKind = "bad-exchange" | "missed-pick" | "disks-moved" | "making-sure" | "view-blocked" | "no-pictures";

export type Numbering = "from-1" | "from-0" | "largest-1" | "largest-0" | "sizes" | "none";

export type OwnMark = {
  mark: ListMark;
  scene: PictureScene | null;
  tries: number;
};

export type PageElement = {
  tag: string;
  target: string;
  children: (PageElement | string)[];
};

export type PathBegan = {
  type: "path-began";
  time_s: number;
  start: [number, number, number];
  path: Waypoint[];
  carrying: boolean;
};

export type PathEnded = {
  type: "path-ended";
  time_s: number;
  at: [number, number, number];
};

export type Paused = {
  type: "paused";
  time_s: number;
  paused: boolean;
};

export type Picture = {
  view: string;
  lines: Line[];
  pivots: [number, number][];
  labels: Label[];
};

export type PictureFrame = {
  pose: FramePose | null;
  disks: FrameDisk[];
};

export type PictureScene = {
  pegs: ScenePeg[];
  pegHeight: number;
  pegDiameter: number;
  holeDiameter: number;
  neck: SceneUnderside | null;
  cone: SceneUnderside | null;
  disks: SceneDisk[];
  tool: SceneTool | null;
  safeZ: number;
  base: number[] | null;
  box: number[][] | null;
  right: number[];
  reach: Record<string, number[][][]> | null;
};

export type Placing = {
  disks: number[];
  left_out: number[];
  seconds: number | null;
  changes: Record<string, number | string | Record<string, number> | Record<string, number[]> | null>;
  moved: boolean;
  box_mm: number;
  room_mm: number;
  plan: FloorPlan;
};

export type PlannedPeg = {
  name: string;
  at: [number, number];
};

export type Play = {
  disks?: number | null;
  start?: string | Record<string, number[]> | null;
  speed?: number;
  discard?: boolean;
  confirm?: boolean;
  goal?: string | Record<string, number[]> | null;
  moves?: string | string[][] | null;
  seed?: number | null;
  games?: number | null;
  rehome?: number | null;
  step?: boolean | "after";
};

export type PlayedList = {
  id: number;
  putting_back: boolean;
  refused: RefusedMove | null;
};

export type PortChoice = {
  revision: string;
  port: string;
};

export type PortList = {
  ports: ListedPort[];
  chosen: string | null;
};

export type Preset = {
  name: string;
  title: string;
  purpose: string;
  suits_a_fork: boolean;
  page: string;
};

export type Pressed = {
  button: "watch" | "play" | "scramble" | "move" | "here" | "solve" | "go-on";
  source?: string;
  target?: string;
};

export type Preview = {
  start: Record<string, number[]>;
  goal: Record<string, number[]>;
  moves: number;
  seconds: number | null;
  problems: string[];
  code: string | null;
};

export type PreviewBody = {
  disks?: number | null;
  start?: string | Record<string, number[]> | null;
  goal?: string | Record<string, number[]> | null;
};

export type Problem = {
  text: string;
  key: string | null;
  line: number | null;
};

export type Queueing = {
  id: number;
  waits?: boolean;
};

export type QuotedLine = {
  line: number;
  text: string;
  blamed: boolean;
};

export type RecursiveCall = {
  disks: number;
  source: string;
  spare: string;
  target: string;
};

export type Refusal = {
  error: string;
  code: string;
  problems: Problem[];
};

export type RefusedMove = {
  step: number;
  source: string | null;
  target: string | null;
};

export type ReleaseTool = {
  kind: "release-tool";
  id: number;
  text: string;
  holding: boolean;
  journal: string | null;
};

export type Removing = {
  id: number | null;
};

export type Resume = {
  speed?: number;
  step?: boolean | "after";
  confirm?: boolean;
  position?: string | Record<string, number[]> | null;
  goal?: string | Record<string, number[]> | null;
};

export type RigChecks = {
  margins: MarginsCheck;
  verdict: VerdictCheck;
};

export type RigFileStatus = {
  revision: string;
  in_use: boolean;
  changed_outside: boolean;
};

export type RigForm = {
  revision: string;
  file_name: string;
  folder: string;
  exists: boolean;
  presets: Preset[];
  preset: string | null;
  fields: Field[];
  needless: string[];
  pegs: string[];
  most_designed_disks: number;
};

export type RigInUse = {
  name: string | null;
  practice: boolean;
  ready: boolean;
};

export type RigReplaced = {
  revision: string;
  in_use: boolean;
  changed_outside: boolean;
  kept: string | null;
};

export type RigSaved = {
  type: "rig-saved";
};

export type RigSeen = {
  revision: string;
};

export type RigTopicMessage = {
  type: "topic";
  name: "rig";
  value: RigInUse;
};

export type RigTrouble = {
  problem: string | null;
  warnings: string[];
};

export type RigVerdict = {
  problems: Problem[];
  warnings: string[];
  moves: number | null;
  seconds: number | null;
};

export type SceneBlocks = {
  fork: number[][][];
  head: number[][][];
};

export type SceneDisk = {
  diameter: number;
  thickness: number;
};

export type ScenePeg = {
  name: string;
  at: number[];
  lean: number[];
};

export type SceneTool = {
  kind: string;
  diameter: number;
  opening: number;
  fingerWidth: number;
  fingerLength: number;
  jawAngle: number;
  blocks: SceneBlocks;
};

export type SceneUnderside = {
  diameter: number;
  height: number;
};

export type SceneVersionTopicMessage = {
  type: "topic";
  name: "scene-version";
  value: number | null;
};

export type Scrambled = {
  type: "scrambled";
  seed: number;
  position: Record<string, number[]>;
};

export type SearchResults = {
  pages: MatchingPage[];
  suggestions: string[];
};

export type SettledNames = {
  names: string[];
};

export type SetupBoardTopicMessage = {
  type: "topic";
  name: "setup-board";
  value: BoardReport;
};

export type SetupCheckTopicMessage = {
  type: "topic";
  name: "setup-check";
  value: RigChecks;
};

export type SetupGuideTopicMessage = {
  type: "topic";
  name: "setup-guide";
  value: GuideStatus;
};

export type SetupStep = {
  id: "arm" | "port" | "sizes" | "fit" | "flash" | "calibrate" | "checkup" | "teach" | "verify";
  done: boolean;
  open: boolean;
};

export type SetupSteps = {
  steps: SetupStep[];
  first: "arm" | "port" | "sizes" | "fit" | "flash" | "calibrate" | "checkup" | "teach" | "verify";
  untaught: string[];
  has_toy: boolean | null;
  box_mm: number;
};

export type SetupStepsTopicMessage = {
  type: "topic";
  name: "setup-steps";
  value: SetupSteps;
};

export type SetupTopicMessage = {
  type: "topic";
  name: "setup";
  value: RigFileStatus;
};

export type SetupToysTopicMessage = {
  type: "topic";
  name: "setup-toys";
  value: ToyOffers;
};

export type ShownPage = {
  name: string;
  title: string;
  kind: string;
  content: (PageElement | string)[];
};

export type SpeedChanged = {
  type: "speed-changed";
  move_s: number;
};

export type StaffView = {
  phase: "closed" | "inviting" | "showing" | "wait" | "countdown" | "blocked" | "amiss" | "blind" | "choosing" | "solved" | "finished" | "scrambling" | "stopped" | "waiting";
  posture: "parked" | "between-games" | "working" | "not-parked" | "holds-a-disk" | "unknown";
  why: string | null;
  error_code: string | null;
  steps: AdviceStep[];
  question: number | null;
  table: Record<string, number[]> | null;
  power_on_place: number[] | null;
  held: boolean;
  needs_staff: boolean;
  hours: string;
  opens: string | null;
  time: string;
  today: DayCounts;
  earlier: EarlierDay[];
  incident: LastIncident | null;
  notify: (boolean | null)[];
  visitors_link: string;
};

export type State = {
  type: "state";
  activity: Activity;
  position: Record<string, number[]> | null;
  carrying: Move | null;
  goal: Record<string, number[]> | null;
  unfinished: boolean;
  question: ClearTheView | ConfirmStart | DiscardGame | DiskTakenOff | ForTheOwner | FreeTheTool | HomeNow | MindTheDisk | ReleaseTool | StepAside | WhereAreTheDisks | null;
  error: string | null;
  error_code: string | null;
  declined: boolean;
  seen_by: "camera" | "sensor" | "simulator" | null;
  uncertainty: Uncertainty | null;
  last_position: Record<string, number[]> | null;
  puzzle_goal: Record<string, number[]> | null;
  summary: string | null;
  unparked: boolean;
  connected: boolean;
  pausing: boolean;
  stopping: boolean;
  at_rest: boolean;
};

export type StatedTask = {
  disks: number | null;
  start: string | null;
  goal: string | null;
};

export type Step = {
  name: string;
  actions: Record<string, string>;
  text: string;
  heading: string;
  peg: string | null;
  note: string;
  tool: [number, number, number] | null;
  led: boolean;
  jog_axes: string;
  jog_steps_mm: number[];
  nudged: [number, number, number] | null;
  seen: [number, number, number] | null;
  picture: Picture | null;
  reading: string;
  sight: string;
  reminder: string;
  directions: Directions | null;
  suggested: string;
};

export type StepAside = {
  kind: "step-aside";
  id: number;
  text: string;
};

export type StepBody = {
  at?: number | null;
  to: number;
};

export type StreamMessage =
  | Busy
  | GameBegan
  | GameEnded
  | GettingReady
  | ListStops
  | Message
  | MoveBegan
  | MoveFinished
  | Moving
  | Notice
  | PathBegan
  | PathEnded
  | Paused
  | RigSaved
  | Scrambled
  | SpeedChanged
  | State
  | Warned
  | RigTopicMessage
  | TroubleTopicMessage
  | GuestsTopicMessage
  | InvitationTopicMessage
  | SceneVersionTopicMessage
  | FrameTopicMessage
  | GameTopicMessage
  | TappingTopicMessage
  | ListsTopicMessage
  | TaskTopicMessage
  | SetupTopicMessage
  | SetupCheckTopicMessage
  | SetupToysTopicMessage
  | SetupBoardTopicMessage
  | SetupGuideTopicMessage
  | SetupStepsTopicMessage
  | CameraTopicMessage
  | ExhibitWordingTopicMessage
  | ExhibitTopicMessage
  | ExhibitStaffTopicMessage
  | ExhibitHoursTopicMessage
  | HelpForErrorsTopicMessage;

export type Taken = {
  kind: "fit" | "toy";
  revision: string;
};

export type Tap = {
  source: string;
  target: string;
  at?: number | null;
};

export type TappedMove = {
  disk: number;
  source: string;
  target: string;
  by: string;
};

export type TappingTopicMessage = {
  type: "topic";
  name: "tapping";
  value: MatchTopic;
};

export type TaskBody = {
  disks?: number | null;
  start?: string | null;
  goal?: string | null;
};

export type TaskTopicMessage = {
  type: "topic";
  name: "task";
  value: ClassTask;
};

export type TeachersMark = {
  mark: ListMark;
  scene: PictureScene | null;
  id: number;
  name: string;
  hints: TypedHints;
  obstacle: string | null;
};

export type TightestMargin = {
  kind: string;
  mm: number;
  fails: boolean;
  subject: string;
};

export type ToyAnswer = {
  revision: string;
  has_toy: boolean;
};

export type ToyOffers = {
  fit: FitOffer;
  toy: DesignOffer;
};

export type TreeRow = {
  depth: number;
  disks: number;
  source: string;
  spare: string;
  target: string;
  first: string;
  last: string;
  move: string | null;
  step: number;
};

export type Tried = {
  of: string | null;
  needless: string[];
  problems: Problem[];
};

export type TroubleTopicMessage = {
  type: "topic";
  name: "trouble";
  value: RigTrouble;
};

export type Turn = {
  guest: number | "everyone" | null;
};

export type Turns = {
  arm?: boolean | null;
  guests?: boolean | null;
};

export type TypedHints = {
  names: string | null;
  fields: string | null;
  numbering: Numbering | null;
  lines: string | null;
};

export type Uncertainty = {
  kind: UncertaintyKind;
  text: string;
};

export type UncertaintyKind = "restarted" | "disk-lost" | "disks-amiss" | "rig-changed" | "given-up" | "by-hand" | "trial" | "unattended" | "reported" | "other-game" | "stated-otherwise" | "unknown";

export type Verdict = "shortest" | "solved" | "unfinished" | "illegal" | "unsure" | "unreadable";

export type VerdictCheck = {
  about: string | null;
  working: boolean;
  error: string | null;
  error_code: string | null;
  result: RigVerdict | null;
};

export type View = {
  phase: "closed" | "inviting" | "showing" | "wait" | "countdown" | "blocked" | "amiss" | "blind" | "choosing" | "solved" | "finished" | "scrambling" | "stopped" | "waiting";
  buttons: ("watch" | "play" | "scramble" | "move" | "here" | "solve" | "go-on")[];
  seconds: number | null;
  position: Record<string, number[]> | null;
  goal: string | null;
  made: number;
  fewest: number;
  arrow: ChosenMove | null;
  opens: string | null;
};

export type VisitorsView = {
  texts: Record<string, string>;
  keys: string[];
  phase: "closed" | "inviting" | "showing" | "wait" | "countdown" | "blocked" | "amiss" | "blind" | "choosing" | "solved" | "finished" | "scrambling" | "stopped" | "waiting";
  buttons: ("watch" | "play" | "scramble" | "move" | "here" | "solve" | "go-on")[];
  seconds: number | null;
  position: Record<string, number[]> | null;
  goal: string | null;
  made: number;
  fewest: number;
  arrow: Record<string, string> | null;
  opens: string | null;
};

export type Vote = {
  disks: number;
  solves: boolean;
  whole: boolean;
};

export type Wanted = {
  revision: string;
  disks?: number | null;
  table_z?: number | null;
  payload_g?: number | null;
  cone_angle_deg?: number | null;
  cone_play_mm?: number | null;
  flat?: boolean;
};

export type Warned = {
  type: "warning";
  text: string;
};

export type Waypoint = {
  x: number;
  y: number;
  z: number;
  speed_mm_s: number;
};

export type WhereAreTheDisks = {
  kind: "where-are-the-disks";
  id: number;
  text: string;
  position: Record<string, number[]>;
  usual_start: Record<string, number[]> | null;
  most_disks: number | null;
};

export type Which = {
  kind: "fit" | "toy";
};

export type Wording = {
  texts: Record<string, string>;
  keys: string[];
};

export type WrongTurn = {
  move: number;
  line: number;
  made: ListedMove;
  better: Move | null;
  calls: RecursiveCall[];
};
