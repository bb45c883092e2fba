-- The rows that version 0.1.0 wrote for the story in story.rs, in the schema of migration 0003.

-- The migration puts a row of zeros here.
DELETE FROM buildbot_load;

INSERT INTO installations (id, app, suspended, can_rerun, paused_until, next_write_at, calls_left) VALUES
(7001, 4242, 0, 1, 0, 1776175887000, 4966),
(7002, 4242, 0, 0, 0, 1776171655000, 4986);

INSERT INTO writes (installation, at) VALUES
(7002, 1776171655000),
(7002, 1776171655000),
(7001, 1776175200000),
(7001, 1776175200000),
(7001, 1776175200000),
(7001, 1776175200000),
(7001, 1776175255000),
(7001, 1776175255000),
(7001, 1776175887000);

INSERT INTO repos (id, installation, name, public, settings, settings_error, default_branch, is_from_first_version, has_llvm_reports) VALUES
(75000001, 7001, 'llvm/llvm-project', 1, 'issue_labels: [flaky]
tell_culprits: true', NULL, 'main', 0, 1),
(75000002, 7002, 'example/shop', 1, '', NULL, 'main', 0, 0);

INSERT INTO cursors (repo, name, at) VALUES
(75000002, 'fill began', 1776168000000),
(75000001, 'fill began', 1776168000000),
(75000002, 'fill open', 1775736000000),
(75000001, 'fill open', 1000000000000),
(75000002, 'fill recent', 1775736000000),
(75000002, 'polled', 1776168000000),
(75000002, 'issues', 1776167400000),
(75000002, 'comments', 1776081600000),
(75000001, 'fill recent', 1775822404000),
(75000001, 'polled', 1776168000000),
(75000001, 'issues', 1776167400000),
(75000001, 'comments', 1776081600000),
(75000002, 'commits', 1776168000000),
(75000002, 'commits since', 1773489600000),
(75000001, 'commits', 1776171775000),
(75000001, 'commits since', 1773489600000),
(75000001, 'backfill since', 1773576000000),
(75000001, 'backfill issues', 1776167400000),
(75000001, 'backfill comments', 1775822404000),
(75000002, 'backfill since', 1773576000000),
(75000002, 'backfill issues', 1776167400000),
(75000002, 'backfill comments', 1773576000000),
(75000002, 'looked for builds', 1776168000000),
(75000002, 'workflow runs', 1776167880000),
(75000002, 'workflow runs since', 1773576000000),
(75000001, 'last build', 1776171624000),
(75000001, 'oldest build', 1),
(75000001, 'builds since', 0),
(75000001, 'newest build', 36),
(75000001, 'workflow runs', 1776171529000),
(75000001, 'workflow runs since', 1773576000000),
(75000002, 'last job', 1776124802000);

INSERT INTO jobs (name, repo, lane, priority, run_at, asked_at, holds_from, attempts, wakes, owner, lease_until, delivery, error, task) VALUES
('discover', 0, 2, 1, 1776178800000, 1798676906372726, NULL, 0, 0, NULL, 0, NULL, NULL, '"discover"'),
('upkeep', 0, 2, 3, 1776189600000, 1798676906372727, NULL, 0, 0, NULL, 0, NULL, NULL, '"upkeep"'),
('sync 75000001', 75000001, 2, 1, 1776204000000, 1798676906457011, 1776204120000, 0, 0, NULL, 0, NULL, NULL, '{"sync":{"repo":75000001}}'),
('sync 75000002', 75000002, 2, 1, 1776204000000, 1798676906476759, 1776204120000, 0, 0, NULL, 0, NULL, NULL, '{"sync":{"repo":75000002}}'),
('watch 75000002', 75000002, 4, 3, 1776204000000, 1798676906654893, NULL, 0, 0, NULL, 0, NULL, NULL, '{"watch":{"repo":75000002}}'),
('watch 75000001', 75000001, 4, 3, 1776178800000, 1798676906679010, NULL, 0, 0, NULL, 0, NULL, NULL, '{"watch":{"repo":75000001}}'),
('review 75000002 2', 75000002, 5, 0, 1776178855000, 1798676911770479, NULL, 0, 1, NULL, 0, NULL, NULL, '{"review":{"repo":75000002,"number":2}}'),
('pull 75000001 13', 75000001, 1, 3, 1776176814952, 1798676912709559, NULL, 0, 1, NULL, 0, 'd996045c-0000-4000-8000-4ebf4a7a3047', NULL, '{"pull":{"repo":75000001,"number":13}}'),
('review 75000001 10', 75000001, 5, 3, 1776178826000, 1798676914445911, NULL, 0, 4, NULL, 0, NULL, NULL, '{"review":{"repo":75000001,"number":10}}'),
('review 75000001 14', 75000001, 5, 0, 1776178838000, 1798676914445913, NULL, 0, 3, NULL, 0, NULL, NULL, '{"review":{"repo":75000001,"number":14}}'),
('review 75000001 16', 75000001, 5, 3, 1776178847000, 1798676914445914, NULL, 0, 5, NULL, 0, NULL, NULL, '{"review":{"repo":75000001,"number":16}}'),
('review 75000001 12', 75000001, 5, 0, 1776178832000, 1798676914596842, NULL, 0, 2, NULL, 0, NULL, NULL, '{"review":{"repo":75000001,"number":12}}'),
('issue 75000001 18', 75000001, 1, 4, 1776430855000, 1798676914754798, NULL, 0, 2, NULL, 0, NULL, NULL, '{"issue":{"repo":75000001,"number":18}}'),
('review 75000001 15', 75000001, 5, 0, 1776178843000, 1798676914789620, NULL, 0, 1, NULL, 0, NULL, NULL, '{"review":{"repo":75000001,"number":15}}'),
('review 75000001 17', 75000001, 5, 0, 1776178850000, 1798676914836681, NULL, 0, 3, NULL, 0, NULL, NULL, '{"review":{"repo":75000001,"number":17}}'),
('review 75000001 13', 75000001, 5, 3, 1776178835000, 1798676916561251, NULL, 0, 9, NULL, 0, NULL, NULL, '{"review":{"repo":75000001,"number":13}}'),
('incidents 75000001', 75000001, 5, 0, 1776175891000, 1798676920440587, NULL, 2, 1, NULL, 0, NULL, 'error returned from database: (code: 1811) disk I/O error: (code: 1811) disk I/O error', '{"incidents":{"repo":75000001}}'),
('event 4ebac2dd8037605d', 75000001, 0, 1, 1776175887000, 1798676920844704, 1776175887000, 0, 0, NULL, 0, '28ff1598-0000-4000-8000-7cb606a17bd6', NULL, '{"event":{"repo":75000001,"event":"{\"in\":{\"installation\":7001,\"repository\":{\"id\":75000001,\"full_name\":\"llvm/llvm-project\",\"private\":false,\"default_branch\":\"main\"},\"what\":{\"comment\":{\"action\":\"created\",\"comment\":{\"id\":5000000031,\"body\":\"/alibi related\",\"user\":{\"login\":\"maintainer\"},\"created_at\":\"2026-04-14T14:11:27Z\",\"updated_at\":\"2026-04-14T14:11:27Z\",\"issue_url\":\"http://127.0.0.1:39281/repos/llvm/llvm-project/issues/14\"},\"pull\":{\"number\":14,\"title\":\"Make change 14\",\"body\":\"\",\"user\":{\"login\":\"contributor-14\"},\"labels\":[{\"name\":\"ci-probably-unrelated\"}],\"state\":\"open\",\"created_at\":\"2026-04-14T13:00:37Z\",\"updated_at\":\"2026-04-14T14:11:27Z\",\"closed_at\":null,\"locked\":false,\"pull_request\":{\"merged_at\":null},\"comments\":3}}}}}"}}');

INSERT INTO pulls (repo, number, open, updated_at, head, pushed_at, corrections, standing, about, read_at, checks) VALUES
(75000001, 1, 0, 1774440004000, 'd36740477a415a0d04c3bbff342aed6a7f3de1a3', NULL, NULL, NULL, '{"number":1,"title":"Make change 1","body":"","author":"contributor-1","created_at":"2026-03-25T12:00:00Z","merged_at":"2026-03-25T12:00:01Z","merge_commit":"0b0e038437740e27757ab1e26dafe9bce5542d61","reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776168000000, '{"are_unavailable":false,"are_running":false}'),
(75000001, 2, 0, 1775131204000, '8b8db6e177b4de24f109e983b2d41e52a20a7ba6', NULL, NULL, NULL, '{"number":2,"title":"Make change 2","body":"","author":"contributor-2","created_at":"2026-04-02T12:00:00Z","merged_at":"2026-04-02T12:00:01Z","merge_commit":"434b17e05d352143ca97bab2dbe8c5da4f93b9c8","reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776168000000, '{"are_unavailable":false,"are_running":false}'),
(75000001, 3, 0, 1775476804000, '50849e2a4a4201f787bf07334e6afb9b298daad7', NULL, NULL, NULL, '{"number":3,"title":"Make change 3","body":"","author":"contributor-3","created_at":"2026-04-06T12:00:00Z","merged_at":"2026-04-06T12:00:01Z","merge_commit":"6a3b1cbcbc29d45494957902e90e62d550bd3563","reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776168000000, '{"are_unavailable":false,"are_running":false}'),
(75000001, 4, 0, 1775822404000, '7ccb7846691b65defddebc19b70e3fc9771bd1a7', NULL, NULL, NULL, '{"number":4,"title":"Make change 4","body":"","author":"contributor-4","created_at":"2026-04-10T12:00:00Z","merged_at":"2026-04-10T12:00:01Z","merge_commit":"7ccf6c1349cd2d79e6a057784bbd76768dfe5707","reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776168000000, '{"are_unavailable":false,"are_running":false}'),
(75000001, 6, 0, 1776171775000, '381c80456ba21728a2bddf2cf67455dc73871c84', NULL, NULL, '{"muted":false,"premerge":{"verdict":null,"cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"merged":{"verdict":"unrelated","cleared":[580169784568007869,1637303486420689950],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"label":"ci-probably-unrelated","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":6,"title":"Make change 6","body":"","author":"contributor-6","created_at":"2026-04-14T13:00:04Z","merged_at":"2026-04-14T13:00:05Z","merge_commit":"a4d8f90cd1307c8b9645bfe496084d40359f49d6","reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776175200000, '{"are_unavailable":false,"are_running":false}'),
(75000001, 7, 0, 1776171614000, '42727af1528511d6686a246f0f09a88456294dd9', NULL, NULL, NULL, '{"number":7,"title":"Make change 7","body":"","author":"contributor-7","created_at":"2026-04-14T13:00:13Z","merged_at":"2026-04-14T13:00:14Z","merge_commit":"b3d3f978b2645fb425739de9509c2111d65a13ea","reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', NULL, NULL),
(75000001, 8, 0, 1776171616000, '077ac8d933c015bef3f3b9d902c08daea993ee98', NULL, NULL, NULL, '{"number":8,"title":"Revert \"Make change 7\"","body":"Reverts llvm/llvm-project#7","author":"maintainer","created_at":"2026-04-14T13:00:15Z","merged_at":"2026-04-14T13:00:16Z","merge_commit":"72402913ac1a12a3f14f1388b7d9c0f07384b41f","reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', NULL, NULL),
(75000001, 9, 0, 1776171619000, '614cc05dde2671cb2c3ecb83e775393b00a4a623', NULL, NULL, '{"muted":false,"premerge":{"verdict":null,"cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"merged":{"verdict":"related","cleared":[],"blamed_by_mail":[4092298367366912334,7287539574947140622],"has_blamed":true,"awaits_main":false},"label":"ci-probably-related","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":9,"title":"Make change 9","body":"","author":"contributor-9","created_at":"2026-04-14T13:00:18Z","merged_at":"2026-04-14T13:00:19Z","merge_commit":"629b83a9505cdcbda9544263dcc7fabd33bbdb75","reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776175200000, '{"are_unavailable":false,"are_running":false}'),
(75000002, 2, 1, 1776171653000, '54b021bb924a0b7702a8749e5b8d83efbf69da4d', NULL, NULL, '{"muted":false,"premerge":{"verdict":"unrelated","cleared":[2119315118543327486,3887166138774501214],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"merged":{"verdict":null,"cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"label":"ci-probably-unrelated","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":2,"title":"Make change 2","body":"","author":"contributor-2","created_at":"2026-04-14T13:00:53Z","merged_at":null,"merge_commit":null,"reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776171655000, '{"are_unavailable":false,"are_running":false}'),
(75000001, 10, 1, 1776171655000, 'e2db11d6572daa987e1cc16cf2d1cb50b85d308f', NULL, NULL, '{"muted":false,"premerge":{"verdict":"unrelated","cleared":[6227563285363652832,6838005479817643653],"blamed_by_mail":[],"has_blamed":false,"awaits_main":true},"merged":{"verdict":null,"cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"label":"ci-probably-unrelated","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":10,"title":"Make change 10","body":"","author":"contributor-10","created_at":"2026-04-14T13:00:25Z","merged_at":null,"merge_commit":null,"reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776175200000, '{"are_unavailable":false,"are_running":false}'),
(75000001, 11, 1, 1776171655000, '884366ed070d59097487e9f81a821281790c8ab9', NULL, '[{"by":"maintainer","at":"2026-04-14T13:00:40Z","related":true,"triager":true,"issue":null,"reason":"It shares a header","comment_id":5000000012,"covers":["MLIR :: IR/parser.mlir: check: expected string not found in input ; check: call void @ir_parser_mlir()"],"occurrences":[1805934966009065838]}]', '{"muted":false,"premerge":{"verdict":"related","cleared":[],"blamed_by_mail":[921385954664864611,8280879904234062143],"has_blamed":true,"awaits_main":false},"merged":{"verdict":null,"cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"label":"ci-probably-related","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":11,"title":"Make change 11","body":"","author":"contributor-11","created_at":"2026-04-14T13:00:28Z","merged_at":null,"merge_commit":null,"reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776171655000, '{"are_unavailable":false,"are_running":false}'),
(75000001, 12, 1, 1776171641000, '4b1e86379747667de5d61f8a23958b85b3f32bc0', NULL, NULL, '{"muted":true,"premerge":{"verdict":null,"cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"merged":{"verdict":null,"cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"label":null,"label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":12,"title":"Make change 12","body":"","author":"contributor-12","created_at":"2026-04-14T13:00:31Z","merged_at":null,"merge_commit":null,"reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776171655000, '{"are_unavailable":false,"are_running":false}'),
(75000001, 13, 1, 1776171717000, '1d015294f5a1a50d6ee57f5e4cef531d570af215', NULL, NULL, '{"muted":false,"premerge":{"verdict":"unclear","cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"merged":{"verdict":null,"cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"label":null,"label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":13,"title":"Make change 13","body":"","author":"contributor-13","created_at":"2026-04-14T13:00:34Z","merged_at":null,"merge_commit":null,"reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776175094968, '{"are_unavailable":false,"are_running":false}'),
(75000001, 14, 1, 1776171639000, 'd5e21115ef333a3de8cce9e851896d988fa6cfbc', NULL, NULL, '{"muted":false,"premerge":{"verdict":"unrelated","cleared":[4389744063335976132,8887621745793180523],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"merged":{"verdict":null,"cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"label":"ci-probably-unrelated","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":14,"title":"Make change 14","body":"","author":"contributor-14","created_at":"2026-04-14T13:00:37Z","merged_at":null,"merge_commit":null,"reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776171655000, '{"are_unavailable":false,"are_running":false}'),
(75000001, 15, 1, 1776171645000, '83491031624782706134626749966b4ff22684a4', NULL, '[{"by":"triager","at":"2026-04-14T13:00:45Z","related":false,"triager":true,"issue":null,"reason":"The runner was out of memory","comment_id":5000000015,"covers":["MLIR :: IR/traits.mlir: check: expected string not found in input ; check: call void @ir_traits_mlir()"],"occurrences":[7696926458119990375],"builders":["premerge Linux"]}]', '{"muted":false,"premerge":{"verdict":"unrelated","cleared":[226952967407455868,6808201622853571223],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"merged":{"verdict":null,"cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"label":"ci-probably-unrelated","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":15,"title":"Make change 15","body":"","author":"contributor-15","created_at":"2026-04-14T13:00:42Z","merged_at":null,"merge_commit":null,"reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776171655000, '{"are_unavailable":false,"are_running":false}'),
(75000001, 16, 1, 1776171655000, '763304eb44f97e298f612a3788ce2e685c9f498d', NULL, NULL, '{"muted":false,"premerge":{"verdict":"unclear","cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"merged":{"verdict":null,"cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"label":null,"label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":16,"title":"Make change 16","body":"","author":"contributor-16","created_at":"2026-04-14T13:00:46Z","merged_at":null,"merge_commit":null,"reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776175887000, '{"are_unavailable":false,"are_running":false}'),
(75000001, 17, 1, 1776171655000, 'aa0566001de3eb834744e04d22947fe3642b4611', NULL, NULL, '{"muted":false,"premerge":{"verdict":"unrelated","cleared":[1318221729334744487,7746081022456561853],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"merged":{"verdict":null,"cleared":[],"blamed_by_mail":[],"has_blamed":false,"awaits_main":false},"label":"ci-probably-unrelated","label_unsettled":false,"corrections_posted":0,"reruns":[{"comment":5000000018,"head":"aa0566001de3eb834744e04d22947fe3642b4611","attempt":1,"run":20000000036}]}', '{"number":17,"title":"Make change 17","body":"","author":"contributor-17","created_at":"2026-04-14T13:00:49Z","merged_at":null,"merge_commit":null,"reverted_at":null,"base":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}', 1776171655000, '{"are_unavailable":false,"are_running":false}');

INSERT INTO reverts (repo, pull, at) VALUES
(75000001, 7, 1776171616000);

INSERT INTO reports (id, repo, pull, comment, at, stored_at, failed, live, standing, passed_on_rerun, rules, source, tested, patches, followed, body, digest) VALUES
(7148801093058928837, 75000001, 1, 5000000001, 1774440004000, 1776168000000, 1, 0, 1, 0, 3, '{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"https://lab.llvm.org/buildbot","builder_id":1,"number":101}}}', NULL, NULL, NULL, 'LLVM Buildbot has detected a new failure on builder `premerge-monolithic-linux` running on `worker-1` while building `bolt` at step 4 "test-build-unified-tree-check-all".

Full details are available at: https://lab.llvm.org/buildbot/#/builders/1/builds/101

<details>
<summary>Here is the relevant piece of the build log for the reference</summary>

```
Step 4 (test-build-unified-tree-check-all) failure: test (failure)
******************** TEST ''MLIR :: Pass/timing.mlir'' FAILED ********************
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @Pass_timing_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--

********************

```

</details>', 8094328046008242027),
(6906741700391302549, 75000001, 2, 5000000002, 1775131204000, 1776168000000, 1, 0, 1, 0, 3, '{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"https://lab.llvm.org/buildbot","builder_id":1,"number":108}}}', NULL, NULL, NULL, 'LLVM Buildbot has detected a new failure on builder `premerge-monolithic-linux` running on `worker-1` while building `bolt` at step 4 "test-build-unified-tree-check-all".

Full details are available at: https://lab.llvm.org/buildbot/#/builders/1/builds/108

<details>
<summary>Here is the relevant piece of the build log for the reference</summary>

```
Step 4 (test-build-unified-tree-check-all) failure: test (failure)
******************** TEST ''MLIR :: Pass/timing.mlir'' FAILED ********************
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @Pass_timing_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--

********************

```

</details>', 2593276727780311360),
(8319693137025156350, 75000001, 3, 5000000003, 1775476804000, 1776168000000, 1, 0, 1, 0, 3, '{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"https://lab.llvm.org/buildbot","builder_id":1,"number":115}}}', NULL, NULL, NULL, 'LLVM Buildbot has detected a new failure on builder `premerge-monolithic-linux` running on `worker-1` while building `bolt` at step 4 "test-build-unified-tree-check-all".

Full details are available at: https://lab.llvm.org/buildbot/#/builders/1/builds/115

<details>
<summary>Here is the relevant piece of the build log for the reference</summary>

```
Step 4 (test-build-unified-tree-check-all) failure: test (failure)
******************** TEST ''MLIR :: Pass/timing.mlir'' FAILED ********************
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @Pass_timing_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--

********************

```

</details>', 776925719703973085),
(2323637582889256421, 75000001, 4, 5000000004, 1775822404000, 1776168000000, 1, 0, 1, 0, 3, '{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"https://lab.llvm.org/buildbot","builder_id":1,"number":122}}}', NULL, NULL, NULL, 'LLVM Buildbot has detected a new failure on builder `premerge-monolithic-linux` running on `worker-1` while building `bolt` at step 4 "test-build-unified-tree-check-all".

Full details are available at: https://lab.llvm.org/buildbot/#/builders/1/builds/122

<details>
<summary>Here is the relevant piece of the build log for the reference</summary>

```
Step 4 (test-build-unified-tree-check-all) failure: test (failure)
******************** TEST ''MLIR :: Pass/timing.mlir'' FAILED ********************
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @Pass_timing_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--

********************

```

</details>', 4119506043960600434),
(1637303486420689950, 75000001, 6, 5000000006, 1776171608000, 1776171655000, 1, 1, 1, 0, 3, '{"buildbot":{"builder":"mlir-linux","build":{"site":"https://lab.llvm.org/buildbot","builder_id":2,"number":101}}}', NULL, NULL, NULL, 'LLVM Buildbot has detected a new failure on builder `mlir-linux` running on `worker-2` while building `llvm` at step 4 "test-build-unified-tree-check-all".

Full details are available at: https://lab.llvm.org/buildbot/#/builders/2/builds/101

<details>
<summary>Here is the relevant piece of the build log for the reference</summary>

```
Step 4 (test-build-unified-tree-check-all) failure: test (failure)
******************** TEST ''MLIR :: IR/attribute.mlir'' FAILED ********************
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/IR/attribute.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @IR_attribute_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--

********************

```

</details>', 8156726335653133155),
(6227563285363652832, 75000001, 10, 5000000007, 1776171627000, 1776171655000, 1, 1, 1, 0, 3, '{"premerge":{"platform":"Linux"}}', NULL, NULL, NULL, '<!--PREMERGE ADVISOR COMMENT: Linux-->
# :penguin: Linux x64 Test Results

* 8000 tests passed
* 1 test failed

## Failed Tests
(click on a test name to see its output)

### MLIR
<details>
<summary>MLIR.IR/region.mlir</summary>

```
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @IR_region_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--
```
</details>

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.', 527518066890389040),
(921385954664864611, 75000001, 11, 5000000008, 1776171630000, 1776171655000, 1, 1, 1, 0, 3, '{"premerge":{"platform":"Linux"}}', NULL, NULL, NULL, '<!--PREMERGE ADVISOR COMMENT: Linux-->
# :penguin: Linux x64 Test Results

* 8000 tests passed
* 1 test failed

## Failed Tests
(click on a test name to see its output)

### MLIR
<details>
<summary>MLIR.IR/parser.mlir</summary>

```
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @IR_parser_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--
```
</details>

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.', 5252890421299621065),
(2775710926091695798, 75000001, 12, 5000000009, 1776171633000, 1776171655000, 1, 1, 1, 0, 3, '{"premerge":{"platform":"Linux"}}', NULL, NULL, NULL, '<!--PREMERGE ADVISOR COMMENT: Linux-->
# :penguin: Linux x64 Test Results

* 8000 tests passed
* 1 test failed

## Failed Tests
(click on a test name to see its output)

### MLIR
<details>
<summary>MLIR.IR/parser.mlir</summary>

```
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @IR_parser_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--
```
</details>

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.', 5252890421299621065),
(6148960735497212287, 75000001, 13, 5000000010, 1776171636000, 1776171655000, 1, 1, 1, 0, 3, '{"premerge":{"platform":"Linux"}}', NULL, NULL, NULL, '<!--PREMERGE ADVISOR COMMENT: Linux-->
# :penguin: Linux x64 Test Results

* 8000 tests passed
* 1 test failed

## Failed Tests
(click on a test name to see its output)

### MLIR
<details>
<summary>MLIR.IR/parser.mlir</summary>

```
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @IR_parser_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--
```
</details>

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.', 5252890421299621065),
(4389744063335976132, 75000001, 14, 5000000011, 1776171639000, 1776171655000, 1, 1, 1, 0, 3, '{"premerge":{"platform":"Linux"}}', NULL, NULL, NULL, '<!--PREMERGE ADVISOR COMMENT: Linux-->
# :penguin: Linux x64 Test Results

* 8000 tests passed
* 1 test failed

## Failed Tests
(click on a test name to see its output)

### MLIR
<details>
<summary>MLIR.IR/parser.mlir</summary>

```
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @IR_parser_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--
```
</details>

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.', 5252890421299621065),
(226952967407455868, 75000001, 15, 5000000014, 1776171644000, 1776171655000, 1, 1, 1, 0, 3, '{"premerge":{"platform":"Linux"}}', NULL, NULL, NULL, '<!--PREMERGE ADVISOR COMMENT: Linux-->
# :penguin: Linux x64 Test Results

* 8000 tests passed
* 1 test failed

## Failed Tests
(click on a test name to see its output)

### MLIR
<details>
<summary>MLIR.IR/traits.mlir</summary>

```
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/IR/traits.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @IR_traits_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--
```
</details>

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.', 5825040497985195155),
(7367833360552601131, 75000001, 16, 5000000016, 1776171648000, 1776171655000, 1, 1, 1, 0, 3, '{"premerge":{"platform":"Linux"}}', NULL, NULL, NULL, '<!--PREMERGE ADVISOR COMMENT: Linux-->
# :penguin: Linux x64 Test Results

* 8000 tests passed
* 1 test failed

## Failed Tests
(click on a test name to see its output)

### MLIR
<details>
<summary>MLIR.IR/affine-map.mlir</summary>

```
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/IR/affine-map.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @IR_affine_map_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--
```
</details>

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.', 4210305707092317180),
(1318221729334744487, 75000001, 17, 5000000017, 1776171651000, 1776171655000, 1, 1, 1, 0, 3, '{"premerge":{"platform":"Linux"}}', NULL, NULL, NULL, '<!--PREMERGE ADVISOR COMMENT: Linux-->
# :penguin: Linux x64 Test Results

* 8000 tests passed
* 1 test failed

## Failed Tests
(click on a test name to see its output)

### MLIR
<details>
<summary>MLIR.IR/locations.mlir</summary>

```
Exit Code: 1

Command Output (stdout):
--
# RUN: at line 1
/build/bin/tool input | /build/bin/FileCheck input
# executed command: /build/bin/tool input
# .---command stderr------------
# | /build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input
# | ; CHECK: call void @IR_locations_mlir()
# |          ^
# `-----------------------------
# error: command failed with exit status: 1

--
```
</details>

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.', 6875466010617963830);

INSERT INTO issues (repo, number, closed_at, rules, unvetted, issue, has_unread_comments) VALUES
(75000002, 1, NULL, 3, NULL, '{"number":1,"title":"test_retry_after_outage is flaky","body":"`tests/test_sync.py::test_retry_after_outage` fails now and then:\n\n```\nTimeoutError: the stock service sent no answer within the deadline\n```","author":"reporter","labels":[],"state":"open","created_at":"2026-04-09T12:00:00Z","closed_at":null,"updated_at":"2026-04-09T12:00:00Z","edited_at":null,"original":null,"trusted":false}', 0),
(75000001, 5, NULL, 3, NULL, '{"number":5,"title":"MLIR :: IR/parser.mlir is flaky on the buildbots","body":"Exit Code: 1\n\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n\n--\n\nStill happens.","author":"reporter","labels":[],"state":"open","created_at":"2026-04-14T13:00:01Z","closed_at":null,"updated_at":"2026-04-14T14:00:55Z","edited_at":"2026-04-14T13:00:02Z","original":{"title":"MLIR :: IR/parser.mlir is flaky on the buildbots","body":"Exit Code: 1\n\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n\n--"},"trusted":true}', 0),
(75000001, 18, NULL, 3, NULL, '{"number":18,"title":"[CI] `MLIR :: IR/locations.mlir` failed","body":"<!-- alibi filed 7815041711938333548 maintainer -->\n`MLIR :: IR/locations.mlir` failed on [Linux premerge](https://github.com/llvm/llvm-project/actions/runs/20000000036/job/60000000051).\n\n```text\n/build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_locations_mlir()\n```\n\n\n\nTo reproduce it:\n\n```sh\nbuild/bin/llvm-lit -v mlir/test/IR/locations.mlir\n```\n\nAlibi matches later failures by this, if someone with triage rights asked for the issue or has edited it:\n\n```alibi\ntest: MLIR :: IR/locations.mlir\nerror: check: expected string not found in input ; check: call void @ir_locations_mlir()\n```\n\n<details>\n<summary>Output</summary>\n\n```text\nExit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_locations_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n```\n\n</details>\n\n<sub>Filed by Alibi at the request of `maintainer`.</sub>","author":"maintainer","labels":["flaky"],"state":"open","created_at":"2026-04-14T13:00:55Z","closed_at":null,"updated_at":"2026-04-14T14:00:55Z","edited_at":null,"original":null,"trusted":true}', 0),
(75000001, 19, NULL, 3, NULL, '{"number":19,"title":"MLIR :: IR/affine-map.mlir is flaky","body":"Exit Code: 1\n\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/affine-map.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_affine_map_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n\n--","author":"reporter","labels":[],"state":"open","created_at":"2026-04-14T14:11:26Z","closed_at":null,"updated_at":"2026-04-14T14:11:26Z","edited_at":null,"original":null,"trusted":false}', 0);

INSERT INTO issue_keys (repo, key, number) VALUES
(75000002, 2642067432959207965, 1),
(75000002, 7082314787546925743, 1),
(75000002, 8994900648510927343, 1),
(75000001, 4077786835912479270, 5),
(75000001, 7624916287437657096, 18),
(75000001, 8754163487298981644, 18),
(75000001, 2527124934320073460, 19);

INSERT INTO verdicts (repo, pull, merged, verdict, digest, waited_ms) VALUES
(75000002, 2, 0, '"unrelated"', 6311163054616120909, 0),
(75000001, 6, 1, '"unrelated"', 3404643613128514340, 0),
(75000001, 11, 0, '"related"', 3072435848923470351, 0),
(75000001, 16, 0, '"unclear"', 5294098063759092530, 0),
(75000001, 14, 0, '"unrelated"', 3939594834613219952, 0),
(75000001, 10, 0, '"unrelated"', 8535356455543463890, 0),
(75000001, 15, 0, '"unrelated"', 948485205256944720, 0),
(75000001, 12, 0, '"unrelated"', 7700031481163064126, NULL),
(75000001, 17, 0, '"unrelated"', 6751011074072274863, 0),
(75000001, 13, 0, '"unclear"', 8101493218836425333, 62000),
(75000001, 9, 1, '"related"', 1384043688934073295, 0);

INSERT INTO commands (repo, comment, pull, author, at, done_at, answered, commands) VALUES
(75000001, 5000000005, 5, 'stranger', 1776171603000, 1776171655000, 1, '["judge"]'),
(75000001, 5000000012, 11, 'maintainer', 1776171640000, 1776171655000, 1, '[{"related":{"reason":"It shares a header"}}]'),
(75000001, 5000000013, 12, 'maintainer', 1776171641000, 1776171655000, 1, '["mute"]'),
(75000001, 5000000015, 15, 'triager', 1776171645000, 1776171655000, 1, '[{"unrelated":{"issue":null,"reason":"Linux The runner was out of memory"}}]'),
(75000001, 5000000018, 17, 'maintainer', 1776171652000, 1776171655000, 1, '["file","rerun"]');

INSERT INTO intents (repo, pull, what, at, digest, created) VALUES
(75000002, 2, '<!-- alibi verdict premerge -->', 1776171655000, 2904726098101861970, 5000000019),
(75000001, 5, '<!-- alibi issue matches -->', 1776171655000, 6978732344337953723, 5000000020),
(75000001, 6, '<!-- alibi verdict merged -->', 1776171655000, 7273901275525139165, 5000000021),
(75000001, 11, '<!-- alibi verdict premerge -->', 1776171655000, 2252855058823472809, 5000000022),
(75000001, 16, '<!-- alibi verdict premerge -->', 1776171655000, 3214835795401911919, 5000000023),
(75000001, 14, '<!-- alibi verdict premerge -->', 1776171655000, 3134247136142846615, 5000000024),
(75000001, 10, '<!-- alibi verdict premerge -->', 1776171655000, 1532585032669619311, 5000000025),
(75000001, 15, '<!-- alibi verdict premerge -->', 1776171655000, 5861562204695258317, 5000000026),
(75000001, 17, '<!-- alibi verdict premerge -->', 1776171655000, 6193813961718422471, 5000000027),
(75000001, 17, 'file 5000000018', 1776171655000, 5226126369953963971, NULL),
(75000001, 0, '7815041711938333548', 1776171655000, 0, 18),
(75000001, 17, '<!-- alibi answer 5000000018 -->', 1776171655000, 7256419418731952865, 5000000028),
(75000001, 13, '<!-- alibi verdict premerge -->', 1776171717000, 8316723823559031015, 5000000029),
(75000001, 9, '<!-- alibi verdict merged -->', 1776175200000, 2682913178013656055, 5000000030);

INSERT INTO heads (repo, pull, sha, pushed_at, files, patches) VALUES
(75000001, 1, 'd36740477a415a0d04c3bbff342aed6a7f3de1a3', NULL, '{"files":["bolt/lib/Core/Part20.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{}'),
(75000001, 2, '8b8db6e177b4de24f109e983b2d41e52a20a7ba6', NULL, '{"files":["bolt/lib/Core/Part12.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{}'),
(75000001, 3, '50849e2a4a4201f787bf07334e6afb9b298daad7', NULL, '{"files":["bolt/lib/Core/Part8.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{}'),
(75000001, 4, '7ccb7846691b65defddebc19b70e3fc9771bd1a7', NULL, '{"files":["bolt/lib/Core/Part4.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{}'),
(75000002, 2, '54b021bb924a0b7702a8749e5b8d83efbf69da4d', 1776171654000, '{"files":["shop/cart.py"],"changed_files":1,"stacked":false,"parents":[]}', '{}'),
(75000001, 10, 'e2db11d6572daa987e1cc16cf2d1cb50b85d308f', 1776171625000, '{"files":["llvm/lib/Support/Path.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{"llvm/lib/Support/Path.cpp":"@@ -1 +1 @@\n-int before;\n+int after;"}'),
(75000001, 11, '884366ed070d59097487e9f81a821281790c8ab9', 1776171628000, '{"files":["bolt/lib/Core/Relocation.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{"bolt/lib/Core/Relocation.cpp":"@@ -1 +1 @@\n-int before;\n+int after;"}'),
(75000001, 12, '4b1e86379747667de5d61f8a23958b85b3f32bc0', 1776171631000, '{"files":["bolt/lib/Core/Relocation.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{"bolt/lib/Core/Relocation.cpp":"@@ -1 +1 @@\n-int before;\n+int after;"}'),
(75000001, 13, '1d015294f5a1a50d6ee57f5e4cef531d570af215', 1776171634000, NULL, NULL),
(75000001, 14, 'd5e21115ef333a3de8cce9e851896d988fa6cfbc', 1776171637000, '{"files":["bolt/lib/Core/Relocation.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{"bolt/lib/Core/Relocation.cpp":"@@ -1 +1 @@\n-int before;\n+int after;"}'),
(75000001, 15, '83491031624782706134626749966b4ff22684a4', 1776171642000, '{"files":["mlir/test/IR/traits.mlir"],"changed_files":1,"stacked":false,"parents":[]}', '{"mlir/test/IR/traits.mlir":"@@ -1 +1 @@\n-int before;\n+int after;"}'),
(75000001, 16, '763304eb44f97e298f612a3788ce2e685c9f498d', 1776171646000, '{"files":["llvm/lib/Support/APInt.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{"llvm/lib/Support/APInt.cpp":"@@ -1 +1 @@\n-int before;\n+int after;"}'),
(75000001, 17, 'aa0566001de3eb834744e04d22947fe3642b4611', 1776171649000, '{"files":["bolt/lib/Core/Relocation.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{"bolt/lib/Core/Relocation.cpp":"@@ -1 +1 @@\n-int before;\n+int after;"}'),
(75000001, 6, '381c80456ba21728a2bddf2cf67455dc73871c84', 1776171604000, '{"files":["llvm/lib/Support/StringMap.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{}'),
(75000001, 9, '614cc05dde2671cb2c3ecb83e775393b00a4a623', NULL, '{"files":["mlir/lib/IR/Region.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{}');

INSERT INTO commits (repo, sha, parent, at, pull, title_key, author, title, files, body) VALUES
(75000002, 'e8ad01c5766e250439c936687a9b2e1363eece3b', 'fb16667a7d0aaf71798969d50f926b3f86280527', 1776081600000, NULL, 2594029408831273461, 'maintainer', 'Tidy the catalogue, part 19', NULL, ''),
(75000002, 'abf1a47ddad619f2dc51327f31a3432379e625ae', 'e8ad01c5766e250439c936687a9b2e1363eece3b', 1776124800000, NULL, 765147618808352637, 'maintainer', 'Tidy the catalogue, part 20', NULL, ''),
(75000002, '0570c43a93c4cae72d4e62028547322ff9edb22e', 'dc8e3397d90f91b4435e71c271d3590780b338d4', 1775995200000, NULL, 7697889260205778175, 'maintainer', 'Tidy the catalogue, part 17', '["shop/catalogue.py"]', ''),
(75000002, 'fb16667a7d0aaf71798969d50f926b3f86280527', '0570c43a93c4cae72d4e62028547322ff9edb22e', 1776038400000, NULL, 3582797160448719619, 'maintainer', 'Tidy the catalogue, part 18', NULL, ''),
(75000001, '8f92fa62978512ad3efc1d8d3cb4b0e7cf717b9a', '17ac99dbcbe49d6991b1ca5f3f117d3f491cdf95', 1774008000000, NULL, 3296837795027614276, 'maintainer', 'Configure Alibi', NULL, ''),
(75000001, '0b0e038437740e27757ab1e26dafe9bce5542d61', '8f92fa62978512ad3efc1d8d3cb4b0e7cf717b9a', 1774440001000, 1, 1059447233216420615, 'contributor-1', 'Make change 1 (#1)', '["bolt/lib/Core/Part20.cpp"]', ''),
(75000001, '6e4fdcea1ba54c3d97bab08250cb0d63d2d82eac', '0b0e038437740e27757ab1e26dafe9bce5542d61', 1774440005000, NULL, 6074048408338944704, 'writer-4', 'Add note 4 to the release', '["flang/docs/ReleaseNotes4.md"]', ''),
(75000001, '26ac2044c03e8b325d2b0fcc399ca8823658b632', '6e4fdcea1ba54c3d97bab08250cb0d63d2d82eac', 1774440007000, NULL, 7138314735332372271, 'writer-5', 'Add note 5 to the release', '["flang/docs/ReleaseNotes5.md"]', ''),
(75000001, 'd63fa455513d8df00e32b7a86cd7748047186c20', '26ac2044c03e8b325d2b0fcc399ca8823658b632', 1774440009000, NULL, 3547307658497079445, 'writer-6', 'Add note 6 to the release', '["flang/docs/ReleaseNotes6.md"]', ''),
(75000001, '0b22148c775e4a64ffca8b772a209232ea2e1c9d', 'd63fa455513d8df00e32b7a86cd7748047186c20', 1774440011000, NULL, 642208853383683317, 'writer-7', 'Add note 7 to the release', '["flang/docs/ReleaseNotes7.md"]', ''),
(75000001, 'a5f3f50048b9d2d1feacc1bf753c0dcf816183e7', '0b22148c775e4a64ffca8b772a209232ea2e1c9d', 1774440013000, NULL, 983880552540807245, 'writer-8', 'Add note 8 to the release', '["flang/docs/ReleaseNotes8.md"]', ''),
(75000001, '434b17e05d352143ca97bab2dbe8c5da4f93b9c8', 'a5f3f50048b9d2d1feacc1bf753c0dcf816183e7', 1775131201000, 2, 8254846969572531784, 'contributor-2', 'Make change 2 (#2)', '["bolt/lib/Core/Part12.cpp"]', ''),
(75000001, 'e2cc122f6216bd55d5677a9ec349c8321e4fff1b', '434b17e05d352143ca97bab2dbe8c5da4f93b9c8', 1775131205000, NULL, 552186902177046671, 'writer-11', 'Add note 11 to the release', '["flang/docs/ReleaseNotes11.md"]', ''),
(75000001, '91850b477ed813df9b8f9fd4cf5fd51a8fbe2cda', 'e2cc122f6216bd55d5677a9ec349c8321e4fff1b', 1775131207000, NULL, 3442763859465096798, 'writer-12', 'Add note 12 to the release', '["flang/docs/ReleaseNotes12.md"]', ''),
(75000001, '9c688dfdc9d978440ce34ae50d1070bdac8fe41f', '91850b477ed813df9b8f9fd4cf5fd51a8fbe2cda', 1775131209000, NULL, 1861505891237048294, 'writer-13', 'Add note 13 to the release', '["flang/docs/ReleaseNotes13.md"]', ''),
(75000001, '7362588f1cb37bbefbc9296cea65cc0abe98cabc', '9c688dfdc9d978440ce34ae50d1070bdac8fe41f', 1775131211000, NULL, 8534615514619286557, 'writer-14', 'Add note 14 to the release', '["flang/docs/ReleaseNotes14.md"]', ''),
(75000001, '63492b7069a020374f6d47b31e3f615d93baeb7b', '7362588f1cb37bbefbc9296cea65cc0abe98cabc', 1775131213000, NULL, 8761949631607320808, 'writer-15', 'Add note 15 to the release', '["flang/docs/ReleaseNotes15.md"]', ''),
(75000001, '6a3b1cbcbc29d45494957902e90e62d550bd3563', '63492b7069a020374f6d47b31e3f615d93baeb7b', 1775476801000, 3, 7102347368048615418, 'contributor-3', 'Make change 3 (#3)', '["bolt/lib/Core/Part8.cpp"]', ''),
(75000001, '30f745dc91a9d70e13b406b48aa88d91a72dc7ac', '6a3b1cbcbc29d45494957902e90e62d550bd3563', 1775476805000, NULL, 1798527264351133853, 'writer-18', 'Add note 18 to the release', '["flang/docs/ReleaseNotes18.md"]', ''),
(75000001, '41095c5a329ded1bf0e028cf817279e6cf01618e', '30f745dc91a9d70e13b406b48aa88d91a72dc7ac', 1775476807000, NULL, 4813985363584902150, 'writer-19', 'Add note 19 to the release', '["flang/docs/ReleaseNotes19.md"]', ''),
(75000001, 'c153fffa5d13c1650da6289c2f23ee90d78c92b9', '41095c5a329ded1bf0e028cf817279e6cf01618e', 1775476809000, NULL, 32238067364774547, 'writer-20', 'Add note 20 to the release', '["flang/docs/ReleaseNotes20.md"]', ''),
(75000001, 'e54196547343b5759bf87d72f54b87a3ef580cf9', 'c153fffa5d13c1650da6289c2f23ee90d78c92b9', 1775476811000, NULL, 6958366891340110172, 'writer-21', 'Add note 21 to the release', '["flang/docs/ReleaseNotes21.md"]', ''),
(75000001, 'cfb8554ed69a66a6112423bff398799a39e7af9d', 'e54196547343b5759bf87d72f54b87a3ef580cf9', 1775476813000, NULL, 1168191828137474952, 'writer-22', 'Add note 22 to the release', '["flang/docs/ReleaseNotes22.md"]', ''),
(75000001, '7ccf6c1349cd2d79e6a057784bbd76768dfe5707', 'cfb8554ed69a66a6112423bff398799a39e7af9d', 1775822401000, 4, 1748341438071854419, 'contributor-4', 'Make change 4 (#4)', '["bolt/lib/Core/Part4.cpp"]', ''),
(75000001, '17106516380bea9e382898bf3fbc62140abfab82', '7ccf6c1349cd2d79e6a057784bbd76768dfe5707', 1775822405000, NULL, 1792946353222398782, 'writer-25', 'Add note 25 to the release', '["flang/docs/ReleaseNotes25.md"]', ''),
(75000001, '7f93e2c3ff8bbdd4dd92c8627ee0cd4beee44979', '17106516380bea9e382898bf3fbc62140abfab82', 1775822407000, NULL, 3663054292380315390, 'writer-26', 'Add note 26 to the release', '["flang/docs/ReleaseNotes26.md"]', ''),
(75000001, '70bee28eb7c274ff69769e33ad4396723cc4ad52', '7f93e2c3ff8bbdd4dd92c8627ee0cd4beee44979', 1775822409000, NULL, 3963665574322842580, 'writer-27', 'Add note 27 to the release', '["flang/docs/ReleaseNotes27.md"]', ''),
(75000001, 'abbed6b42faaa52f7bbbb47418b79e2cf65f8eef', '70bee28eb7c274ff69769e33ad4396723cc4ad52', 1775822411000, NULL, 1892896466155651986, 'writer-28', 'Add note 28 to the release', '["flang/docs/ReleaseNotes28.md"]', ''),
(75000001, '2c95031aec4e5b661664a69c5d82d764eb7e8029', 'abbed6b42faaa52f7bbbb47418b79e2cf65f8eef', 1775822413000, NULL, 8519537242618198607, 'writer-29', 'Add note 29 to the release', '["flang/docs/ReleaseNotes29.md"]', ''),
(75000002, 'bf2142a471031ea5cc09c9b475d50012e70d7655', 'd89a3759d24d7f97f6aae69cce55a696f3669805', 1775304000000, NULL, 830939740782999788, 'maintainer', 'Tidy the catalogue, part 1', NULL, ''),
(75000002, '8200212cb6035834078730cc1c721389c987d5e6', 'bf2142a471031ea5cc09c9b475d50012e70d7655', 1775347200000, NULL, 1805529726264691505, 'maintainer', 'Tidy the catalogue, part 2', '["shop/catalogue.py"]', ''),
(75000002, '5071f423d420b27a398fa9cdefc82031eac5ea15', '8200212cb6035834078730cc1c721389c987d5e6', 1775390400000, NULL, 7894215497574637950, 'maintainer', 'Tidy the catalogue, part 3', '["shop/catalogue.py"]', ''),
(75000002, '52102f6b03471afb8bd15acea57246c18887b0c5', '5071f423d420b27a398fa9cdefc82031eac5ea15', 1775433600000, NULL, 2330079649510535002, 'maintainer', 'Tidy the catalogue, part 4', '["shop/catalogue.py"]', ''),
(75000002, 'b446fca79d7fea361a6b85548ec8aacdd4ec2533', '52102f6b03471afb8bd15acea57246c18887b0c5', 1775476800000, NULL, 5458818867322762295, 'maintainer', 'Tidy the catalogue, part 5', '["shop/catalogue.py"]', ''),
(75000002, '221c59908d30c421627a0402e4187c68c2e86581', 'b446fca79d7fea361a6b85548ec8aacdd4ec2533', 1775520000000, NULL, 4279198449816619831, 'maintainer', 'Tidy the catalogue, part 6', NULL, ''),
(75000002, '9da7082de401a8a0d78149a081ed01924df40c73', '221c59908d30c421627a0402e4187c68c2e86581', 1775563200000, NULL, 4814655001728861106, 'maintainer', 'Tidy the catalogue, part 7', NULL, ''),
(75000002, 'e71b89cae61064fcdc8586cb31c88ec072d7336b', '9da7082de401a8a0d78149a081ed01924df40c73', 1775606400000, NULL, 1375752190561211617, 'maintainer', 'Tidy the catalogue, part 8', '["shop/catalogue.py"]', ''),
(75000002, 'dbbf1f5254f8d8975e36964e3f7d8b52856dfdc3', 'e71b89cae61064fcdc8586cb31c88ec072d7336b', 1775649600000, NULL, 291144991742042937, 'maintainer', 'Tidy the catalogue, part 9', '["shop/catalogue.py"]', ''),
(75000002, 'b23ff8d2625b8abb34a4d48c0e42e93885d272c4', 'dbbf1f5254f8d8975e36964e3f7d8b52856dfdc3', 1775692800000, NULL, 6807851194992539084, 'maintainer', 'Tidy the catalogue, part 10', '["shop/catalogue.py"]', ''),
(75000002, '4087429890e8e8c2dd7f577e01b933845c72554f', 'b23ff8d2625b8abb34a4d48c0e42e93885d272c4', 1775736000000, NULL, 7812065720618035800, 'maintainer', 'Tidy the catalogue, part 11', '["shop/catalogue.py"]', ''),
(75000002, 'd74426042a47c31cde7eb1dd24bf830b4eb4371f', '4087429890e8e8c2dd7f577e01b933845c72554f', 1775779200000, NULL, 3723310843259592227, 'maintainer', 'Tidy the catalogue, part 12', NULL, ''),
(75000002, '617e0e5cfda757fb3257e826b6722b9a008f3f59', 'd74426042a47c31cde7eb1dd24bf830b4eb4371f', 1775822400000, NULL, 2786383948224366776, 'maintainer', 'Tidy the catalogue, part 13', NULL, ''),
(75000002, '345fa3d1485fb2375040d204f8f21254285a60ec', '617e0e5cfda757fb3257e826b6722b9a008f3f59', 1775865600000, NULL, 1748893004168818866, 'maintainer', 'Tidy the catalogue, part 14', '["shop/catalogue.py"]', ''),
(75000002, 'b6c6c0d8f5bed27c56e8409cf87e53f6ec1782f4', '345fa3d1485fb2375040d204f8f21254285a60ec', 1775908800000, NULL, 8027392189979884026, 'maintainer', 'Tidy the catalogue, part 15', '["shop/catalogue.py"]', ''),
(75000002, 'dc8e3397d90f91b4435e71c271d3590780b338d4', 'b6c6c0d8f5bed27c56e8409cf87e53f6ec1782f4', 1775952000000, NULL, 7030308722825551047, 'maintainer', 'Tidy the catalogue, part 16', '["shop/catalogue.py"]', ''),
(75000001, 'a4d8f90cd1307c8b9645bfe496084d40359f49d6', '2c95031aec4e5b661664a69c5d82d764eb7e8029', 1776171605000, 6, 6951820612868798277, 'contributor-6', 'Make change 6 (#6)', '["llvm/lib/Support/StringMap.cpp"]', ''),
(75000001, '4532077aff5a946496329c603d4b11331816a4c6', 'a4d8f90cd1307c8b9645bfe496084d40359f49d6', 1776171609000, NULL, 3124065589456814524, 'writer-32', 'Add note 32 to the release', '["flang/docs/ReleaseNotes32.md"]', ''),
(75000001, '2a470213aecf3cb6c6dbb0d640d4de51194d5563', '4532077aff5a946496329c603d4b11331816a4c6', 1776171611000, NULL, 9177024159593406434, 'writer-33', 'Add note 33 to the release', '["flang/docs/ReleaseNotes33.md"]', ''),
(75000001, 'b3d3f978b2645fb425739de9509c2111d65a13ea', '2a470213aecf3cb6c6dbb0d640d4de51194d5563', 1776171614000, 7, 6128962484391162848, 'contributor-7', 'Make change 7 (#7)', '["bolt/lib/Core/Relocation.cpp"]', ''),
(75000001, '72402913ac1a12a3f14f1388b7d9c0f07384b41f', 'b3d3f978b2645fb425739de9509c2111d65a13ea', 1776171616000, 8, 7655546752294767110, 'maintainer', 'Revert "Make change 7" (#8)', '["bolt/lib/Core/Relocation.cpp"]', 'Reverts llvm/llvm-project#7'),
(75000001, '629b83a9505cdcbda9544263dcc7fabd33bbdb75', '72402913ac1a12a3f14f1388b7d9c0f07384b41f', 1776171619000, 9, 4507951693856198274, 'contributor-9', 'Make change 9 (#9)', '["mlir/lib/IR/Region.cpp"]', ''),
(75000001, '993a5f4c9740d07e31a273493c2e0343ac8f2939', '629b83a9505cdcbda9544263dcc7fabd33bbdb75', 1776171621000, NULL, 8146595438976663040, 'writer-40', 'Add note 40 to the release', '["flang/docs/ReleaseNotes40.md"]', ''),
(75000001, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', '993a5f4c9740d07e31a273493c2e0343ac8f2939', 1776171623000, NULL, 7244683185738513111, 'writer-41', 'Add note 41 to the release', '["flang/docs/ReleaseNotes41.md"]', '');

INSERT INTO runs (id, repo, builder, on_main, watched, pull, workflow_run, started_at, ended_at, stored_at, result, log, read_log_at, main_commit, head, detail) VALUES
(7148801093058928837, 75000001, 428070712100711742, 1, 0, 1, NULL, 1774440004000, 1774440004000, 1776168000000, 2, 3, NULL, NULL, NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"https://lab.llvm.org/buildbot","builder_id":1,"number":101}}},"worker":"worker-1","reported":{"comment":5000000001,"unnamed":0,"cut":false},"steps":{}}'),
(6906741700391302549, 75000001, 428070712100711742, 1, 0, 2, NULL, 1775131204000, 1775131204000, 1776168000000, 2, 3, NULL, NULL, NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"https://lab.llvm.org/buildbot","builder_id":1,"number":108}}},"worker":"worker-1","reported":{"comment":5000000002,"unnamed":0,"cut":false},"steps":{}}'),
(8319693137025156350, 75000001, 428070712100711742, 1, 0, 3, NULL, 1775476804000, 1775476804000, 1776168000000, 2, 3, NULL, NULL, NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"https://lab.llvm.org/buildbot","builder_id":1,"number":115}}},"worker":"worker-1","reported":{"comment":5000000003,"unnamed":0,"cut":false},"steps":{}}'),
(2323637582889256421, 75000001, 428070712100711742, 1, 0, 4, NULL, 1775822404000, 1775822404000, 1776168000000, 2, 3, NULL, NULL, NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"https://lab.llvm.org/buildbot","builder_id":1,"number":122}}},"worker":"worker-1","reported":{"comment":5000000004,"unnamed":0,"cut":false},"steps":{}}'),
(4753815050422335904, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1774440001000, 1774440002000, 1776168000000, 1, 0, NULL, '8f92fa62978512ad3efc1d8d3cb4b0e7cf717b9a', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":100}}},"worker":"worker-1","steps":{}}'),
(6357001289877992907, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1774440002000, 1774440003000, 1776168000000, 2, 3, NULL, '0b0e038437740e27757ab1e26dafe9bce5542d61', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":101}}},"worker":"worker-1","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree"],"only_tests_failed":["test-build-unified-tree-check-all"],"failed":"test-build-unified-tree-check-all"}}'),
(5704026679245138610, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1774440005000, 1774440006000, 1776168000000, 1, 0, NULL, '6e4fdcea1ba54c3d97bab08250cb0d63d2d82eac', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":102}}},"worker":"worker-1","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree","test-build-unified-tree-check-all"]}}'),
(1297967428739368211, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1774440007000, 1774440008000, 1776168000000, 1, 0, NULL, '26ac2044c03e8b325d2b0fcc399ca8823658b632', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":103}}},"worker":"worker-1","steps":{}}'),
(8493480740732013411, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1774440009000, 1774440010000, 1776168000000, 1, 0, NULL, 'd63fa455513d8df00e32b7a86cd7748047186c20', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":104}}},"worker":"worker-1","steps":{}}'),
(5544939039394293934, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1774440011000, 1774440012000, 1776168000000, 1, 0, NULL, '0b22148c775e4a64ffca8b772a209232ea2e1c9d', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":105}}},"worker":"worker-1","steps":{}}'),
(3554554731307549397, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1774440013000, 1774440014000, 1776168000000, 1, 0, NULL, 'a5f3f50048b9d2d1feacc1bf753c0dcf816183e7', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":106}}},"worker":"worker-1","steps":{}}'),
(3259607458521871719, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775131201000, 1775131202000, 1776168000000, 1, 0, NULL, 'a5f3f50048b9d2d1feacc1bf753c0dcf816183e7', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":107}}},"worker":"worker-1","steps":{}}'),
(4653783308613686815, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775131202000, 1775131203000, 1776168000000, 2, 3, NULL, '434b17e05d352143ca97bab2dbe8c5da4f93b9c8', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":108}}},"worker":"worker-1","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree"],"only_tests_failed":["test-build-unified-tree-check-all"],"failed":"test-build-unified-tree-check-all"}}'),
(5649493198316745730, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775131205000, 1775131206000, 1776168000000, 1, 0, NULL, 'e2cc122f6216bd55d5677a9ec349c8321e4fff1b', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":109}}},"worker":"worker-1","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree","test-build-unified-tree-check-all"]}}'),
(8768605114540546232, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775131207000, 1775131208000, 1776168000000, 1, 0, NULL, '91850b477ed813df9b8f9fd4cf5fd51a8fbe2cda', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":110}}},"worker":"worker-1","steps":{}}'),
(5712443741887662422, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775131209000, 1775131210000, 1776168000000, 1, 0, NULL, '9c688dfdc9d978440ce34ae50d1070bdac8fe41f', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":111}}},"worker":"worker-1","steps":{}}'),
(184996177654964131, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775131211000, 1775131212000, 1776168000000, 1, 0, NULL, '7362588f1cb37bbefbc9296cea65cc0abe98cabc', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":112}}},"worker":"worker-1","steps":{}}'),
(1279584269313303975, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775131213000, 1775131214000, 1776168000000, 1, 0, NULL, '63492b7069a020374f6d47b31e3f615d93baeb7b', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":113}}},"worker":"worker-1","steps":{}}'),
(1153945111261966293, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775476801000, 1775476802000, 1776168000000, 1, 0, NULL, '63492b7069a020374f6d47b31e3f615d93baeb7b', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":114}}},"worker":"worker-1","steps":{}}'),
(5321232070374667063, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775476802000, 1775476803000, 1776168000000, 2, 3, NULL, '6a3b1cbcbc29d45494957902e90e62d550bd3563', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":115}}},"worker":"worker-1","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree"],"only_tests_failed":["test-build-unified-tree-check-all"],"failed":"test-build-unified-tree-check-all"}}'),
(209679242940339440, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775476805000, 1775476806000, 1776168000000, 1, 0, NULL, '30f745dc91a9d70e13b406b48aa88d91a72dc7ac', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":116}}},"worker":"worker-1","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree","test-build-unified-tree-check-all"]}}'),
(5417293804627410603, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775476807000, 1775476808000, 1776168000000, 1, 0, NULL, '41095c5a329ded1bf0e028cf817279e6cf01618e', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":117}}},"worker":"worker-1","steps":{}}'),
(3014217086113357968, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775476809000, 1775476810000, 1776168000000, 1, 0, NULL, 'c153fffa5d13c1650da6289c2f23ee90d78c92b9', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":118}}},"worker":"worker-1","steps":{}}'),
(4373834420852519613, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775476811000, 1775476812000, 1776168000000, 1, 0, NULL, 'e54196547343b5759bf87d72f54b87a3ef580cf9', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":119}}},"worker":"worker-1","steps":{}}'),
(6725347252428480305, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775476813000, 1775476814000, 1776168000000, 1, 0, NULL, 'cfb8554ed69a66a6112423bff398799a39e7af9d', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":120}}},"worker":"worker-1","steps":{}}'),
(3545860574908243631, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775822401000, 1775822402000, 1776168000000, 1, 0, NULL, 'cfb8554ed69a66a6112423bff398799a39e7af9d', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":121}}},"worker":"worker-1","steps":{}}'),
(8559425366777007042, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775822402000, 1775822403000, 1776168000000, 2, 3, NULL, '7ccf6c1349cd2d79e6a057784bbd76768dfe5707', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":122}}},"worker":"worker-1","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree"],"only_tests_failed":["test-build-unified-tree-check-all"],"failed":"test-build-unified-tree-check-all"}}'),
(4904530115180551514, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775822405000, 1775822406000, 1776168000000, 1, 0, NULL, '17106516380bea9e382898bf3fbc62140abfab82', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":123}}},"worker":"worker-1","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree","test-build-unified-tree-check-all"]}}'),
(8522756622414513467, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775822407000, 1775822408000, 1776168000000, 1, 0, NULL, '7f93e2c3ff8bbdd4dd92c8627ee0cd4beee44979', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":124}}},"worker":"worker-1","steps":{}}'),
(193247003258442542, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775822409000, 1775822410000, 1776168000000, 1, 0, NULL, '70bee28eb7c274ff69769e33ad4396723cc4ad52', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":125}}},"worker":"worker-1","steps":{}}'),
(6049547938746499193, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775822411000, 1775822412000, 1776168000000, 1, 0, NULL, 'abbed6b42faaa52f7bbbb47418b79e2cf65f8eef', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":126}}},"worker":"worker-1","steps":{}}'),
(5648399060163205317, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1775822413000, 1775822414000, 1776168000000, 1, 0, NULL, '2c95031aec4e5b661664a69c5d82d764eb7e8029', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":127}}},"worker":"worker-1","steps":{}}'),
(3421150002320891182, 75000002, 9195685522352079606, 1, 1, NULL, 20000000023, 1776081601000, 1776081602000, 1776168000000, 1, 0, NULL, 'e8ad01c5766e250439c936687a9b2e1363eece3b', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000023,"attempt":1,"id":60000000027},"worker":"runner-60000000027","steps":{}}'),
(2171529817163078137, 75000002, 9195685522352079606, 1, 1, NULL, 20000000024, 1776124801000, 1776124802000, 1776168000000, 1, 0, NULL, 'abf1a47ddad619f2dc51327f31a3432379e625ae', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000024,"attempt":1,"id":60000000028},"worker":"runner-60000000028","steps":{}}'),
(712708856007164381, 75000002, 9195685522352079606, 1, 1, NULL, 20000000021, 1775995201000, 1775995202000, 1776168000000, 1, 0, NULL, '0570c43a93c4cae72d4e62028547322ff9edb22e', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000021,"attempt":1,"id":60000000025},"worker":"runner-60000000025","steps":{}}'),
(4362351086535022635, 75000002, 9195685522352079606, 1, 1, NULL, 20000000022, 1776038401000, 1776038402000, 1776168000000, 1, 0, NULL, 'fb16667a7d0aaf71798969d50f926b3f86280527', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000022,"attempt":1,"id":60000000026},"worker":"runner-60000000026","steps":{}}'),
(7183840798862362719, 75000002, 9195685522352079606, 1, 1, NULL, 20000000019, 1775908801000, 1775908802000, 1776168000000, 2, 3, NULL, 'b6c6c0d8f5bed27c56e8409cf87e53f6ec1782f4', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000019,"attempt":1,"id":60000000023},"worker":"runner-60000000023","steps":{"failed":"Build and Test"}}'),
(2122163432477721395, 75000002, 9195685522352079606, 1, 1, NULL, 20000000020, 1775952001000, 1775952002000, 1776168000000, 1, 0, NULL, 'dc8e3397d90f91b4435e71c271d3590780b338d4', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000020,"attempt":1,"id":60000000024},"worker":"runner-60000000024","steps":{}}'),
(2621510177231974481, 75000002, 9195685522352079606, 1, 1, NULL, 20000000017, 1775822401000, 1775822402000, 1776168000000, 1, 0, NULL, '617e0e5cfda757fb3257e826b6722b9a008f3f59', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000017,"attempt":1,"id":60000000021},"worker":"runner-60000000021","steps":{}}'),
(1939452962516045750, 75000002, 9195685522352079606, 1, 1, NULL, 20000000018, 1775865601000, 1775865602000, 1776168000000, 1, 0, NULL, '345fa3d1485fb2375040d204f8f21254285a60ec', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000018,"attempt":1,"id":60000000022},"worker":"runner-60000000022","steps":{}}'),
(8755719762957733284, 75000002, 9195685522352079606, 1, 1, NULL, 20000000015, 1775736001000, 1775736002000, 1776168000000, 1, 0, NULL, '4087429890e8e8c2dd7f577e01b933845c72554f', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000015,"attempt":1,"id":60000000019},"worker":"runner-60000000019","steps":{}}'),
(7659639408459290796, 75000002, 9195685522352079606, 1, 1, NULL, 20000000016, 1775779201000, 1775779202000, 1776168000000, 1, 0, NULL, 'd74426042a47c31cde7eb1dd24bf830b4eb4371f', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000016,"attempt":1,"id":60000000020},"worker":"runner-60000000020","steps":{}}'),
(1948149510527518775, 75000002, 9195685522352079606, 1, 1, NULL, 20000000013, 1775649601000, 1775649602000, 1776168000000, 2, 3, NULL, 'dbbf1f5254f8d8975e36964e3f7d8b52856dfdc3', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000013,"attempt":1,"id":60000000017},"worker":"runner-60000000017","steps":{"failed":"Build and Test"}}'),
(6337454897906801525, 75000002, 9195685522352079606, 1, 1, NULL, 20000000014, 1775692801000, 1775692802000, 1776168000000, 1, 0, NULL, 'b23ff8d2625b8abb34a4d48c0e42e93885d272c4', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000014,"attempt":1,"id":60000000018},"worker":"runner-60000000018","steps":{}}'),
(5096505103917634317, 75000002, 9195685522352079606, 1, 1, NULL, 20000000011, 1775563201000, 1775563202000, 1776168000000, 1, 0, NULL, '9da7082de401a8a0d78149a081ed01924df40c73', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000011,"attempt":1,"id":60000000015},"worker":"runner-60000000015","steps":{}}'),
(4408256453640317133, 75000002, 9195685522352079606, 1, 1, NULL, 20000000012, 1775606401000, 1775606402000, 1776168000000, 1, 0, NULL, 'e71b89cae61064fcdc8586cb31c88ec072d7336b', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000012,"attempt":1,"id":60000000016},"worker":"runner-60000000016","steps":{}}'),
(8635037727841612110, 75000002, 9195685522352079606, 1, 1, NULL, 20000000009, 1775476801000, 1775476802000, 1776168000000, 1, 0, NULL, 'b446fca79d7fea361a6b85548ec8aacdd4ec2533', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000009,"attempt":1,"id":60000000013},"worker":"runner-60000000013","steps":{}}'),
(2847763416266532766, 75000002, 9195685522352079606, 1, 1, NULL, 20000000010, 1775520001000, 1775520002000, 1776168000000, 1, 0, NULL, '221c59908d30c421627a0402e4187c68c2e86581', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000010,"attempt":1,"id":60000000014},"worker":"runner-60000000014","steps":{}}'),
(1445437019422099159, 75000002, 9195685522352079606, 1, 1, NULL, 20000000007, 1775390401000, 1775390402000, 1776168000000, 2, 3, NULL, '5071f423d420b27a398fa9cdefc82031eac5ea15', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000007,"attempt":1,"id":60000000011},"worker":"runner-60000000011","steps":{"failed":"Build and Test"}}'),
(1846910732884889439, 75000002, 9195685522352079606, 1, 1, NULL, 20000000008, 1775433601000, 1775433602000, 1776168000000, 1, 0, NULL, '52102f6b03471afb8bd15acea57246c18887b0c5', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000008,"attempt":1,"id":60000000012},"worker":"runner-60000000012","steps":{}}'),
(6210490099485569069, 75000002, 9195685522352079606, 1, 1, NULL, 20000000005, 1775304001000, 1775304002000, 1776168000000, 1, 0, NULL, 'bf2142a471031ea5cc09c9b475d50012e70d7655', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000005,"attempt":1,"id":60000000009},"worker":"runner-60000000009","steps":{}}'),
(2079398253179942814, 75000002, 9195685522352079606, 1, 1, NULL, 20000000006, 1775347201000, 1775347202000, 1776168000000, 1, 0, NULL, '8200212cb6035834078730cc1c721389c987d5e6', NULL, '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000006,"attempt":1,"id":60000000010},"worker":"runner-60000000010","steps":{}}'),
(1637303486420689950, 75000001, 9072891616484490029, 1, 0, 6, NULL, 1776171608000, 1776171608000, 1776171655000, 2, 3, NULL, NULL, NULL, '{"source":{"buildbot":{"builder":"mlir-linux","build":{"site":"https://lab.llvm.org/buildbot","builder_id":2,"number":101}}},"worker":"worker-2","reported":{"comment":5000000006,"unnamed":0,"cut":false},"steps":{}}'),
(2119315118543327486, 75000002, 9195685522352079606, 0, 0, 2, 20000000037, 1776171654000, 1776171655000, 1776171655000, 2, 3, NULL, 'abf1a47ddad619f2dc51327f31a3432379e625ae', '54b021bb924a0b7702a8749e5b8d83efbf69da4d', '{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000037,"attempt":1,"id":60000000053},"worker":"runner-60000000053","base_at":"2026-04-14T13:00:54Z","steps":{"failed":"Build and Test"}}'),
(6675298509841485040, 75000002, 8195482298432264306, 0, 0, 2, 20000000037, 1776171654000, 1776171655000, 1776171655000, 1, 0, NULL, NULL, '54b021bb924a0b7702a8749e5b8d83efbf69da4d', '{"source":{"job":{"workflow":"Tests","name":"pytest (3.12)"}},"job":{"workflow_run":20000000037,"attempt":1,"id":60000000054},"worker":"runner-60000000054","base_at":"2026-04-14T13:00:54Z","steps":{}}'),
(6227563285363652832, 75000001, 5137446167704104656, 0, 0, 10, 20000000029, 1776171627000, 1776171627000, 1776171655000, 2, 0, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', 'e2db11d6572daa987e1cc16cf2d1cb50b85d308f', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000029,"attempt":1,"id":60000000037},"base_at":"2026-04-14T13:00:25Z","reported":{"comment":5000000007,"unnamed":0,"cut":false},"steps":{}}'),
(7098754869067179930, 75000001, 5137446167704104656, 0, 0, 10, 20000000029, 1776171625000, 1776171626000, 1776171655000, 2, 3, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', 'e2db11d6572daa987e1cc16cf2d1cb50b85d308f', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000029,"attempt":1,"id":60000000037},"worker":"runner-60000000037","base_at":"2026-04-14T13:00:25Z","steps":{"failed":"Build and Test"}}'),
(5553454098902836384, 75000001, 8562871772125125234, 0, 0, 10, 20000000029, 1776171625000, 1776171626000, 1776171655000, 1, 0, NULL, NULL, 'e2db11d6572daa987e1cc16cf2d1cb50b85d308f', '{"source":{"premerge":{"platform":"Windows"}},"job":{"workflow_run":20000000029,"attempt":1,"id":60000000038},"worker":"runner-60000000038","base_at":"2026-04-14T13:00:25Z","steps":{}}'),
(921385954664864611, 75000001, 5137446167704104656, 0, 0, 11, 20000000030, 1776171630000, 1776171630000, 1776171655000, 2, 0, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', '884366ed070d59097487e9f81a821281790c8ab9', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000030,"attempt":1,"id":60000000039},"base_at":"2026-04-14T13:00:28Z","reported":{"comment":5000000008,"unnamed":0,"cut":false},"steps":{}}'),
(8103578780821211101, 75000001, 5137446167704104656, 0, 0, 11, 20000000030, 1776171628000, 1776171629000, 1776171655000, 2, 3, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', '884366ed070d59097487e9f81a821281790c8ab9', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000030,"attempt":1,"id":60000000039},"worker":"runner-60000000039","base_at":"2026-04-14T13:00:28Z","steps":{"failed":"Build and Test"}}'),
(3462132138720692475, 75000001, 8562871772125125234, 0, 0, 11, 20000000030, 1776171628000, 1776171629000, 1776171655000, 1, 0, NULL, NULL, '884366ed070d59097487e9f81a821281790c8ab9', '{"source":{"premerge":{"platform":"Windows"}},"job":{"workflow_run":20000000030,"attempt":1,"id":60000000040},"worker":"runner-60000000040","base_at":"2026-04-14T13:00:28Z","steps":{}}'),
(771746025418607140, 75000001, 5137446167704104656, 0, 0, 12, 20000000031, 1776171631000, 1776171632000, 1776171655000, 2, 3, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', '4b1e86379747667de5d61f8a23958b85b3f32bc0', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000031,"attempt":1,"id":60000000041},"worker":"runner-60000000041","base_at":"2026-04-14T13:00:31Z","steps":{"failed":"Build and Test"}}'),
(1399139685758166896, 75000001, 8562871772125125234, 0, 0, 12, 20000000031, 1776171631000, 1776171632000, 1776171655000, 1, 0, NULL, NULL, '4b1e86379747667de5d61f8a23958b85b3f32bc0', '{"source":{"premerge":{"platform":"Windows"}},"job":{"workflow_run":20000000031,"attempt":1,"id":60000000042},"worker":"runner-60000000042","base_at":"2026-04-14T13:00:31Z","steps":{}}'),
(2775710926091695798, 75000001, 5137446167704104656, 0, 0, 12, 20000000031, 1776171633000, 1776171633000, 1776171655000, 2, 0, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', '4b1e86379747667de5d61f8a23958b85b3f32bc0', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000031,"attempt":1,"id":60000000041},"base_at":"2026-04-14T13:00:31Z","reported":{"comment":5000000009,"unnamed":0,"cut":false},"steps":{}}'),
(6148960735497212287, 75000001, 5137446167704104656, 0, 0, 13, 20000000032, 1776171636000, 1776171636000, 1776171655000, 2, 0, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', '1d015294f5a1a50d6ee57f5e4cef531d570af215', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000032,"attempt":1,"id":60000000043},"base_at":"2026-04-14T13:00:34Z","reported":{"comment":5000000010,"unnamed":0,"cut":false},"steps":{}}'),
(2478673865580652677, 75000001, 5137446167704104656, 0, 0, 13, 20000000032, 1776171634000, 1776171635000, 1776171655000, 2, 3, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', '1d015294f5a1a50d6ee57f5e4cef531d570af215', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000032,"attempt":1,"id":60000000043},"worker":"runner-60000000043","base_at":"2026-04-14T13:00:34Z","steps":{"failed":"Build and Test"}}'),
(1994172570847105849, 75000001, 8562871772125125234, 0, 0, 13, 20000000032, 1776171634000, 1776171635000, 1776171655000, 1, 0, NULL, NULL, '1d015294f5a1a50d6ee57f5e4cef531d570af215', '{"source":{"premerge":{"platform":"Windows"}},"job":{"workflow_run":20000000032,"attempt":1,"id":60000000044},"worker":"runner-60000000044","base_at":"2026-04-14T13:00:34Z","steps":{}}'),
(1344101191537945844, 75000001, 5137446167704104656, 0, 0, 14, 20000000033, 1776171637000, 1776171638000, 1776171655000, 2, 3, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', 'd5e21115ef333a3de8cce9e851896d988fa6cfbc', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000033,"attempt":1,"id":60000000045},"worker":"runner-60000000045","base_at":"2026-04-14T13:00:37Z","steps":{"failed":"Build and Test"}}'),
(4417997655488744346, 75000001, 8562871772125125234, 0, 0, 14, 20000000033, 1776171637000, 1776171638000, 1776171655000, 1, 0, NULL, NULL, 'd5e21115ef333a3de8cce9e851896d988fa6cfbc', '{"source":{"premerge":{"platform":"Windows"}},"job":{"workflow_run":20000000033,"attempt":1,"id":60000000046},"worker":"runner-60000000046","base_at":"2026-04-14T13:00:37Z","steps":{}}'),
(4389744063335976132, 75000001, 5137446167704104656, 0, 0, 14, 20000000033, 1776171639000, 1776171639000, 1776171655000, 2, 0, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', 'd5e21115ef333a3de8cce9e851896d988fa6cfbc', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000033,"attempt":1,"id":60000000045},"base_at":"2026-04-14T13:00:37Z","reported":{"comment":5000000011,"unnamed":0,"cut":false},"steps":{}}'),
(226952967407455868, 75000001, 5137446167704104656, 0, 0, 15, 20000000034, 1776171644000, 1776171644000, 1776171655000, 2, 0, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', '83491031624782706134626749966b4ff22684a4', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000034,"attempt":1,"id":60000000047},"base_at":"2026-04-14T13:00:42Z","reported":{"comment":5000000014,"unnamed":0,"cut":false},"steps":{}}'),
(4277816277835380204, 75000001, 5137446167704104656, 0, 0, 15, 20000000034, 1776171642000, 1776171643000, 1776171655000, 2, 3, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', '83491031624782706134626749966b4ff22684a4', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000034,"attempt":1,"id":60000000047},"worker":"runner-60000000047","base_at":"2026-04-14T13:00:42Z","steps":{"failed":"Build and Test"}}'),
(7976092318399186239, 75000001, 8562871772125125234, 0, 0, 15, 20000000034, 1776171642000, 1776171643000, 1776171655000, 1, 0, NULL, NULL, '83491031624782706134626749966b4ff22684a4', '{"source":{"premerge":{"platform":"Windows"}},"job":{"workflow_run":20000000034,"attempt":1,"id":60000000048},"worker":"runner-60000000048","base_at":"2026-04-14T13:00:42Z","steps":{}}'),
(7367833360552601131, 75000001, 5137446167704104656, 0, 0, 16, 20000000035, 1776171648000, 1776171648000, 1776171655000, 2, 0, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', '763304eb44f97e298f612a3788ce2e685c9f498d', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000035,"attempt":1,"id":60000000049},"base_at":"2026-04-14T13:00:46Z","reported":{"comment":5000000016,"unnamed":0,"cut":false},"steps":{}}'),
(4546636381030451194, 75000001, 5137446167704104656, 0, 0, 16, 20000000035, 1776171646000, 1776171647000, 1776171655000, 2, 3, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', '763304eb44f97e298f612a3788ce2e685c9f498d', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000035,"attempt":1,"id":60000000049},"worker":"runner-60000000049","base_at":"2026-04-14T13:00:46Z","steps":{"failed":"Build and Test"}}'),
(2360164721077537629, 75000001, 8562871772125125234, 0, 0, 16, 20000000035, 1776171646000, 1776171647000, 1776171655000, 1, 0, NULL, NULL, '763304eb44f97e298f612a3788ce2e685c9f498d', '{"source":{"premerge":{"platform":"Windows"}},"job":{"workflow_run":20000000035,"attempt":1,"id":60000000050},"worker":"runner-60000000050","base_at":"2026-04-14T13:00:46Z","steps":{}}'),
(1318221729334744487, 75000001, 5137446167704104656, 0, 0, 17, 20000000036, 1776171651000, 1776171651000, 1776171655000, 2, 0, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', 'aa0566001de3eb834744e04d22947fe3642b4611', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000036,"attempt":1,"id":60000000051},"base_at":"2026-04-14T13:00:49Z","reported":{"comment":5000000017,"unnamed":0,"cut":false},"steps":{}}'),
(2316369444863556643, 75000001, 5137446167704104656, 0, 0, 17, 20000000036, 1776171649000, 1776171650000, 1776171655000, 2, 3, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', 'aa0566001de3eb834744e04d22947fe3642b4611', '{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000036,"attempt":1,"id":60000000051},"worker":"runner-60000000051","base_at":"2026-04-14T13:00:49Z","steps":{"failed":"Build and Test"}}'),
(5185761332709127988, 75000001, 8562871772125125234, 0, 0, 17, 20000000036, 1776171649000, 1776171650000, 1776171655000, 1, 0, NULL, NULL, 'aa0566001de3eb834744e04d22947fe3642b4611', '{"source":{"premerge":{"platform":"Windows"}},"job":{"workflow_run":20000000036,"attempt":1,"id":60000000052},"worker":"runner-60000000052","base_at":"2026-04-14T13:00:49Z","steps":{}}'),
(3582318072411027943, 75000001, 9072891616484490029, 1, 1, NULL, NULL, 1776171606000, 1776171607000, 1776171775000, 2, 3, NULL, 'a4d8f90cd1307c8b9645bfe496084d40359f49d6', NULL, '{"source":{"buildbot":{"builder":"mlir-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":2,"number":101}}},"worker":"worker-2","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree"],"only_tests_failed":["test-build-unified-tree-check-all"],"failed":"test-build-unified-tree-check-all"}}'),
(6385260800489648985, 75000001, 9072891616484490029, 1, 1, NULL, NULL, 1776171609000, 1776171610000, 1776171775000, 1, 0, NULL, '4532077aff5a946496329c603d4b11331816a4c6', NULL, '{"source":{"buildbot":{"builder":"mlir-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":2,"number":102}}},"worker":"worker-2","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree","test-build-unified-tree-check-all"]}}'),
(5257716313784149119, 75000001, 9072891616484490029, 1, 1, NULL, NULL, 1776171605000, 1776171606000, 1776175200000, 1, 0, NULL, '2c95031aec4e5b661664a69c5d82d764eb7e8029', NULL, '{"source":{"buildbot":{"builder":"mlir-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":2,"number":100}}},"worker":"worker-2","steps":{}}'),
(6491532968776950635, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1776171616000, 1776171617000, 1776175200000, 1, 0, NULL, '72402913ac1a12a3f14f1388b7d9c0f07384b41f', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":128}}},"worker":"worker-1","steps":{}}'),
(7287539574947140622, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1776171619000, 1776171620000, 1776175200000, 2, 3, NULL, '629b83a9505cdcbda9544263dcc7fabd33bbdb75', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":129}}},"worker":"worker-1","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree"],"only_tests_failed":["test-build-unified-tree-check-all"],"failed":"test-build-unified-tree-check-all"}}'),
(2234041154649190039, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1776171621000, 1776171622000, 1776175200000, 2, 3, NULL, '993a5f4c9740d07e31a273493c2e0343ac8f2939', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":130}}},"worker":"worker-1","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree"],"only_tests_failed":["test-build-unified-tree-check-all"],"failed":"test-build-unified-tree-check-all"}}'),
(530361567605857251, 75000001, 428070712100711742, 1, 1, NULL, NULL, 1776171623000, 1776171624000, 1776175200000, 2, 3, NULL, '2d9d19bb7232f6e016aff684ea4129fa7b49c774', NULL, '{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":131}}},"worker":"worker-1","steps":{"passed":["worker_preparation","checkout","cmake-configure","build-unified-tree"],"only_tests_failed":["test-build-unified-tree-check-all"],"failed":"test-build-unified-tree-check-all"}}');

INSERT INTO occurrences (run, position, cause, retried, rules, failure) VALUES
(7148801093058928837, 0, 4467339372262897102, 0, 3, '{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(6906741700391302549, 0, 4467339372262897102, 0, 3, '{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(8319693137025156350, 0, 4467339372262897102, 0, 3, '{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(2323637582889256421, 0, 4467339372262897102, 0, 3, '{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(8559425366777007042, 0, 4467339372262897102, 0, 3, '{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(5321232070374667063, 0, 4467339372262897102, 0, 3, '{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(4653783308613686815, 0, 4467339372262897102, 0, 3, '{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(6357001289877992907, 0, 4467339372262897102, 0, 3, '{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(7183840798862362719, 0, 3857447122145364927, 0, 3, '{"kind":"test","name":"tests/test_sync.py::test_retry_after_outage","identity":{"test":{"suite":"pytest","path":"tests/test_sync.py::test_retry_after_outage"}},"case":null,"file":"tests/test_sync.py","command":["pytest","tests/test_sync.py::test_retry_after_outage"],"steps":["Build and Test"],"symptom":{"class":"expectation","line":"TimeoutError: the stock service sent no answer within the deadline","text":"timeouterror: the stock service sent no answer within the deadline","distinctive":false},"files":["tests/test_sync.py"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"\nE   TimeoutError: the stock service sent no answer within the deadline\n\ntests/test_sync.py:14: Error\n"}'),
(1948149510527518775, 0, 3857447122145364927, 0, 3, '{"kind":"test","name":"tests/test_sync.py::test_retry_after_outage","identity":{"test":{"suite":"pytest","path":"tests/test_sync.py::test_retry_after_outage"}},"case":null,"file":"tests/test_sync.py","command":["pytest","tests/test_sync.py::test_retry_after_outage"],"steps":["Build and Test"],"symptom":{"class":"expectation","line":"TimeoutError: the stock service sent no answer within the deadline","text":"timeouterror: the stock service sent no answer within the deadline","distinctive":false},"files":["tests/test_sync.py"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"\nE   TimeoutError: the stock service sent no answer within the deadline\n\ntests/test_sync.py:14: Error\n"}'),
(1445437019422099159, 0, 3857447122145364927, 0, 3, '{"kind":"test","name":"tests/test_sync.py::test_retry_after_outage","identity":{"test":{"suite":"pytest","path":"tests/test_sync.py::test_retry_after_outage"}},"case":null,"file":"tests/test_sync.py","command":["pytest","tests/test_sync.py::test_retry_after_outage"],"steps":["Build and Test"],"symptom":{"class":"expectation","line":"TimeoutError: the stock service sent no answer within the deadline","text":"timeouterror: the stock service sent no answer within the deadline","distinctive":false},"files":["tests/test_sync.py"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"\nE   TimeoutError: the stock service sent no answer within the deadline\n\ntests/test_sync.py:14: Error\n"}'),
(1637303486420689950, 0, 4986543767355582586, 0, 3, '{"kind":"test","name":"MLIR :: IR/attribute.mlir","identity":{"test":{"suite":"MLIR","path":"IR/attribute.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/attribute.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_attribute_mlir()","text":"check: expected string not found in input ; check: call void @ir_attribute_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/attribute.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/attribute.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_attribute_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(2119315118543327486, 0, 3857447122145364927, 0, 3, '{"kind":"test","name":"tests/test_sync.py::test_retry_after_outage","identity":{"test":{"suite":"pytest","path":"tests/test_sync.py::test_retry_after_outage"}},"case":null,"file":"tests/test_sync.py","command":["pytest","tests/test_sync.py::test_retry_after_outage"],"steps":["Build and Test"],"symptom":{"class":"expectation","line":"TimeoutError: the stock service sent no answer within the deadline","text":"timeouterror: the stock service sent no answer within the deadline","distinctive":false},"files":["tests/test_sync.py"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"\nE   TimeoutError: the stock service sent no answer within the deadline\n\ntests/test_sync.py:14: Error\n"}'),
(6227563285363652832, 0, 4874306695106898644, 0, 3, '{"kind":"test","name":"MLIR.IR/region.mlir","identity":{"test":{"suite":"MLIR","path":"IR/region.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_region_mlir()","text":"check: expected string not found in input ; check: call void @ir_region_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/region.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_region_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(7098754869067179930, 0, 4874306695106898644, 0, 3, '{"kind":"test","name":"MLIR :: IR/region.mlir","identity":{"test":{"suite":"MLIR","path":"IR/region.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_region_mlir()","text":"check: expected string not found in input ; check: call void @ir_region_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/region.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_region_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(921385954664864611, 0, 5942458462980894566, 0, 3, '{"kind":"test","name":"MLIR.IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(8103578780821211101, 0, 5942458462980894566, 0, 3, '{"kind":"test","name":"MLIR :: IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(2775710926091695798, 0, 5942458462980894566, 0, 3, '{"kind":"test","name":"MLIR.IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(771746025418607140, 0, 5942458462980894566, 0, 3, '{"kind":"test","name":"MLIR :: IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(6148960735497212287, 0, 5942458462980894566, 0, 3, '{"kind":"test","name":"MLIR.IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(2478673865580652677, 0, 5942458462980894566, 0, 3, '{"kind":"test","name":"MLIR :: IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(4389744063335976132, 0, 5942458462980894566, 0, 3, '{"kind":"test","name":"MLIR.IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(1344101191537945844, 0, 5942458462980894566, 0, 3, '{"kind":"test","name":"MLIR :: IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(226952967407455868, 0, 3850298769372867775, 0, 3, '{"kind":"test","name":"MLIR.IR/traits.mlir","identity":{"test":{"suite":"MLIR","path":"IR/traits.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/traits.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_traits_mlir()","text":"check: expected string not found in input ; check: call void @ir_traits_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/traits.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/traits.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_traits_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(4277816277835380204, 0, 3850298769372867775, 0, 3, '{"kind":"test","name":"MLIR :: IR/traits.mlir","identity":{"test":{"suite":"MLIR","path":"IR/traits.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/traits.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_traits_mlir()","text":"check: expected string not found in input ; check: call void @ir_traits_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/traits.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/traits.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_traits_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(7367833360552601131, 0, 1460563149175600253, 0, 3, '{"kind":"test","name":"MLIR.IR/affine-map.mlir","identity":{"test":{"suite":"MLIR","path":"IR/affine-map.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/affine-map.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_affine_map_mlir()","text":"check: expected string not found in input ; check: call void @ir_affine_map_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/affine-map.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/affine-map.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_affine_map_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(4546636381030451194, 0, 1460563149175600253, 0, 3, '{"kind":"test","name":"MLIR :: IR/affine-map.mlir","identity":{"test":{"suite":"MLIR","path":"IR/affine-map.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/affine-map.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_affine_map_mlir()","text":"check: expected string not found in input ; check: call void @ir_affine_map_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/affine-map.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/affine-map.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_affine_map_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(1318221729334744487, 0, 3271260729988203036, 0, 3, '{"kind":"test","name":"MLIR.IR/locations.mlir","identity":{"test":{"suite":"MLIR","path":"IR/locations.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_locations_mlir()","text":"check: expected string not found in input ; check: call void @ir_locations_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/locations.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_locations_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(2316369444863556643, 0, 3271260729988203036, 0, 3, '{"kind":"test","name":"MLIR :: IR/locations.mlir","identity":{"test":{"suite":"MLIR","path":"IR/locations.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_locations_mlir()","text":"check: expected string not found in input ; check: call void @ir_locations_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/locations.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_locations_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(3582318072411027943, 0, 4986543767355582586, 0, 3, '{"kind":"test","name":"MLIR :: IR/attribute.mlir","identity":{"test":{"suite":"MLIR","path":"IR/attribute.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/attribute.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_attribute_mlir()","text":"check: expected string not found in input ; check: call void @ir_attribute_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/attribute.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/attribute.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_attribute_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(530361567605857251, 0, 4874306695106898644, 0, 3, '{"kind":"test","name":"MLIR :: IR/region.mlir","identity":{"test":{"suite":"MLIR","path":"IR/region.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_region_mlir()","text":"check: expected string not found in input ; check: call void @ir_region_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/region.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_region_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(2234041154649190039, 0, 4874306695106898644, 0, 3, '{"kind":"test","name":"MLIR :: IR/region.mlir","identity":{"test":{"suite":"MLIR","path":"IR/region.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_region_mlir()","text":"check: expected string not found in input ; check: call void @ir_region_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/region.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_region_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(7287539574947140622, 0, 4874306695106898644, 0, 3, '{"kind":"test","name":"MLIR :: IR/region.mlir","identity":{"test":{"suite":"MLIR","path":"IR/region.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_region_mlir()","text":"check: expected string not found in input ; check: call void @ir_region_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/region.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_region_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}');

INSERT INTO outlines (repo, id, cause, retried, outline, stored_at) VALUES
(75000001, 2000245962883109835, 4467339372262897102, 0, '{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776168000000),
(75000002, 550445715728364987, 3857447122145364927, 0, '{"kind":"test","name":"tests/test_sync.py::test_retry_after_outage","identity":{"test":{"suite":"pytest","path":"tests/test_sync.py::test_retry_after_outage"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"TimeoutError: the stock service sent no answer within the deadline","text":"timeouterror: the stock service sent no answer within the deadline","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776171655000),
(75000001, 4356063286066936430, 4986543767355582586, 0, '{"kind":"test","name":"MLIR :: IR/attribute.mlir","identity":{"test":{"suite":"MLIR","path":"IR/attribute.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/attribute.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_attribute_mlir()","text":"check: expected string not found in input ; check: call void @ir_attribute_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776171775000),
(75000001, 9174240054433954754, 4874306695106898644, 0, '{"kind":"test","name":"MLIR.IR/region.mlir","identity":{"test":{"suite":"MLIR","path":"IR/region.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_region_mlir()","text":"check: expected string not found in input ; check: call void @ir_region_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776171655000),
(75000001, 3122471101530335318, 4874306695106898644, 0, '{"kind":"test","name":"MLIR :: IR/region.mlir","identity":{"test":{"suite":"MLIR","path":"IR/region.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_region_mlir()","text":"check: expected string not found in input ; check: call void @ir_region_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776171655000),
(75000001, 4581680849204606450, 5942458462980894566, 0, '{"kind":"test","name":"MLIR.IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776171655000),
(75000001, 5113303064593645510, 5942458462980894566, 0, '{"kind":"test","name":"MLIR :: IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776171655000),
(75000001, 3426043480806373334, 3850298769372867775, 0, '{"kind":"test","name":"MLIR.IR/traits.mlir","identity":{"test":{"suite":"MLIR","path":"IR/traits.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/traits.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_traits_mlir()","text":"check: expected string not found in input ; check: call void @ir_traits_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776171655000),
(75000001, 4787391349137931268, 3850298769372867775, 0, '{"kind":"test","name":"MLIR :: IR/traits.mlir","identity":{"test":{"suite":"MLIR","path":"IR/traits.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/traits.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_traits_mlir()","text":"check: expected string not found in input ; check: call void @ir_traits_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776171655000),
(75000001, 9194837664613086244, 1460563149175600253, 0, '{"kind":"test","name":"MLIR.IR/affine-map.mlir","identity":{"test":{"suite":"MLIR","path":"IR/affine-map.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/affine-map.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_affine_map_mlir()","text":"check: expected string not found in input ; check: call void @ir_affine_map_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776171655000),
(75000001, 1263203758788630664, 1460563149175600253, 0, '{"kind":"test","name":"MLIR :: IR/affine-map.mlir","identity":{"test":{"suite":"MLIR","path":"IR/affine-map.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/affine-map.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_affine_map_mlir()","text":"check: expected string not found in input ; check: call void @ir_affine_map_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776171655000),
(75000001, 5673191980998771770, 3271260729988203036, 0, '{"kind":"test","name":"MLIR.IR/locations.mlir","identity":{"test":{"suite":"MLIR","path":"IR/locations.mlir"}},"case":null,"file":null,"command":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_locations_mlir()","text":"check: expected string not found in input ; check: call void @ir_locations_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776171655000),
(75000001, 5078676260985756771, 3271260729988203036, 0, '{"kind":"test","name":"MLIR :: IR/locations.mlir","identity":{"test":{"suite":"MLIR","path":"IR/locations.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_locations_mlir()","text":"check: expected string not found in input ; check: call void @ir_locations_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776171655000),
(75000001, 4485038209434651117, 4874306695106898644, 0, '{"kind":"test","name":"MLIR :: IR/region.mlir","identity":{"test":{"suite":"MLIR","path":"IR/region.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_region_mlir()","text":"check: expected string not found in input ; check: call void @ir_region_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}', 1776175200000);

INSERT INTO occurrence_keys (repo, key, outline, at, run) VALUES
(75000001, 4467339372262897102, 2000245962883109835, 1774440004000, 7148801093058928837),
(75000001, 8490124782651934219, 2000245962883109835, 1774440004000, 7148801093058928837),
(75000001, 597979359816362945, 2000245962883109835, 1774440004000, 7148801093058928837),
(75000001, 2271194494315736278, 2000245962883109835, 1774440004000, 7148801093058928837),
(75000001, 3474773263379346777, 2000245962883109835, 1774440004000, 7148801093058928837),
(75000001, 7150455901797015189, 2000245962883109835, 1774440004000, 7148801093058928837),
(75000001, 4467339372262897102, 2000245962883109835, 1775131204000, 6906741700391302549),
(75000001, 8490124782651934219, 2000245962883109835, 1775131204000, 6906741700391302549),
(75000001, 597979359816362945, 2000245962883109835, 1775131204000, 6906741700391302549),
(75000001, 2271194494315736278, 2000245962883109835, 1775131204000, 6906741700391302549),
(75000001, 2612393834106787386, 2000245962883109835, 1775131204000, 6906741700391302549),
(75000001, 3474773263379346777, 2000245962883109835, 1775131204000, 6906741700391302549),
(75000001, 4467339372262897102, 2000245962883109835, 1775476804000, 8319693137025156350),
(75000001, 8490124782651934219, 2000245962883109835, 1775476804000, 8319693137025156350),
(75000001, 597979359816362945, 2000245962883109835, 1775476804000, 8319693137025156350),
(75000001, 2271194494315736278, 2000245962883109835, 1775476804000, 8319693137025156350),
(75000001, 3474773263379346777, 2000245962883109835, 1775476804000, 8319693137025156350),
(75000001, 7172285721451093842, 2000245962883109835, 1775476804000, 8319693137025156350),
(75000001, 4467339372262897102, 2000245962883109835, 1775822404000, 2323637582889256421),
(75000001, 8490124782651934219, 2000245962883109835, 1775822404000, 2323637582889256421),
(75000001, 251992571589080588, 2000245962883109835, 1775822404000, 2323637582889256421),
(75000001, 597979359816362945, 2000245962883109835, 1775822404000, 2323637582889256421),
(75000001, 2271194494315736278, 2000245962883109835, 1775822404000, 2323637582889256421),
(75000001, 3474773263379346777, 2000245962883109835, 1775822404000, 2323637582889256421),
(75000001, 4467339372262897102, 2000245962883109835, 1775822403000, 8559425366777007042),
(75000001, 8490124782651934219, 2000245962883109835, 1775822403000, 8559425366777007042),
(75000001, 251992571589080588, 2000245962883109835, 1775822403000, 8559425366777007042),
(75000001, 597979359816362945, 2000245962883109835, 1775822403000, 8559425366777007042),
(75000001, 2271194494315736278, 2000245962883109835, 1775822403000, 8559425366777007042),
(75000001, 3474773263379346777, 2000245962883109835, 1775822403000, 8559425366777007042),
(75000001, 4467339372262897102, 2000245962883109835, 1775476803000, 5321232070374667063),
(75000001, 8490124782651934219, 2000245962883109835, 1775476803000, 5321232070374667063),
(75000001, 597979359816362945, 2000245962883109835, 1775476803000, 5321232070374667063),
(75000001, 2271194494315736278, 2000245962883109835, 1775476803000, 5321232070374667063),
(75000001, 3474773263379346777, 2000245962883109835, 1775476803000, 5321232070374667063),
(75000001, 7172285721451093842, 2000245962883109835, 1775476803000, 5321232070374667063),
(75000001, 4467339372262897102, 2000245962883109835, 1775131203000, 4653783308613686815),
(75000001, 8490124782651934219, 2000245962883109835, 1775131203000, 4653783308613686815),
(75000001, 597979359816362945, 2000245962883109835, 1775131203000, 4653783308613686815),
(75000001, 2271194494315736278, 2000245962883109835, 1775131203000, 4653783308613686815),
(75000001, 2612393834106787386, 2000245962883109835, 1775131203000, 4653783308613686815),
(75000001, 3474773263379346777, 2000245962883109835, 1775131203000, 4653783308613686815),
(75000001, 4467339372262897102, 2000245962883109835, 1774440003000, 6357001289877992907),
(75000001, 8490124782651934219, 2000245962883109835, 1774440003000, 6357001289877992907),
(75000001, 597979359816362945, 2000245962883109835, 1774440003000, 6357001289877992907),
(75000001, 2271194494315736278, 2000245962883109835, 1774440003000, 6357001289877992907),
(75000001, 3474773263379346777, 2000245962883109835, 1774440003000, 6357001289877992907),
(75000001, 7150455901797015189, 2000245962883109835, 1774440003000, 6357001289877992907),
(75000002, 3857447122145364927, 550445715728364987, 1775908802000, 7183840798862362719),
(75000002, 8825817569501440248, 550445715728364987, 1775908802000, 7183840798862362719),
(75000002, 2271194494315736278, 550445715728364987, 1775908802000, 7183840798862362719),
(75000002, 5088338925087993873, 550445715728364987, 1775908802000, 7183840798862362719),
(75000002, 7082314787546925743, 550445715728364987, 1775908802000, 7183840798862362719),
(75000002, 3857447122145364927, 550445715728364987, 1775649602000, 1948149510527518775),
(75000002, 8825817569501440248, 550445715728364987, 1775649602000, 1948149510527518775),
(75000002, 2271194494315736278, 550445715728364987, 1775649602000, 1948149510527518775),
(75000002, 5088338925087993873, 550445715728364987, 1775649602000, 1948149510527518775),
(75000002, 7082314787546925743, 550445715728364987, 1775649602000, 1948149510527518775),
(75000002, 3857447122145364927, 550445715728364987, 1775390402000, 1445437019422099159),
(75000002, 8825817569501440248, 550445715728364987, 1775390402000, 1445437019422099159),
(75000002, 2271194494315736278, 550445715728364987, 1775390402000, 1445437019422099159),
(75000002, 5088338925087993873, 550445715728364987, 1775390402000, 1445437019422099159),
(75000002, 7082314787546925743, 550445715728364987, 1775390402000, 1445437019422099159),
(75000001, 1177226618370188964, 4356063286066936430, 1776171608000, 1637303486420689950),
(75000001, 4986543767355582586, 4356063286066936430, 1776171608000, 1637303486420689950),
(75000001, 2271194494315736278, 4356063286066936430, 1776171608000, 1637303486420689950),
(75000001, 2691017017944324705, 4356063286066936430, 1776171608000, 1637303486420689950),
(75000001, 4224050012844518027, 4356063286066936430, 1776171608000, 1637303486420689950),
(75000001, 7179049303855077574, 4356063286066936430, 1776171608000, 1637303486420689950),
(75000002, 3857447122145364927, 550445715728364987, 1776171655000, 2119315118543327486),
(75000002, 8825817569501440248, 550445715728364987, 1776171655000, 2119315118543327486),
(75000002, 2271194494315736278, 550445715728364987, 1776171655000, 2119315118543327486),
(75000002, 5088338925087993873, 550445715728364987, 1776171655000, 2119315118543327486),
(75000002, 7082314787546925743, 550445715728364987, 1776171655000, 2119315118543327486),
(75000001, 4632364836182883912, 9174240054433954754, 1776171627000, 6227563285363652832),
(75000001, 4874306695106898644, 9174240054433954754, 1776171627000, 6227563285363652832),
(75000001, 413120452989384419, 9174240054433954754, 1776171627000, 6227563285363652832),
(75000001, 2271194494315736278, 9174240054433954754, 1776171627000, 6227563285363652832),
(75000001, 8327201985033353616, 9174240054433954754, 1776171627000, 6227563285363652832),
(75000001, 4632364836182883912, 3122471101530335318, 1776171626000, 7098754869067179930),
(75000001, 4874306695106898644, 3122471101530335318, 1776171626000, 7098754869067179930),
(75000001, 413120452989384419, 3122471101530335318, 1776171626000, 7098754869067179930),
(75000001, 2271194494315736278, 3122471101530335318, 1776171626000, 7098754869067179930),
(75000001, 8327201985033353616, 3122471101530335318, 1776171626000, 7098754869067179930),
(75000001, 1819945285694278658, 4581680849204606450, 1776171630000, 921385954664864611),
(75000001, 5942458462980894566, 4581680849204606450, 1776171630000, 921385954664864611),
(75000001, 2271194494315736278, 4581680849204606450, 1776171630000, 921385954664864611),
(75000001, 4077786835912479270, 4581680849204606450, 1776171630000, 921385954664864611),
(75000001, 7798685486413102987, 4581680849204606450, 1776171630000, 921385954664864611),
(75000001, 1819945285694278658, 5113303064593645510, 1776171629000, 8103578780821211101),
(75000001, 5942458462980894566, 5113303064593645510, 1776171629000, 8103578780821211101),
(75000001, 2271194494315736278, 5113303064593645510, 1776171629000, 8103578780821211101),
(75000001, 4077786835912479270, 5113303064593645510, 1776171629000, 8103578780821211101),
(75000001, 7798685486413102987, 5113303064593645510, 1776171629000, 8103578780821211101),
(75000001, 1819945285694278658, 4581680849204606450, 1776171633000, 2775710926091695798),
(75000001, 5942458462980894566, 4581680849204606450, 1776171633000, 2775710926091695798),
(75000001, 2271194494315736278, 4581680849204606450, 1776171633000, 2775710926091695798),
(75000001, 4077786835912479270, 4581680849204606450, 1776171633000, 2775710926091695798),
(75000001, 7798685486413102987, 4581680849204606450, 1776171633000, 2775710926091695798),
(75000001, 1819945285694278658, 5113303064593645510, 1776171632000, 771746025418607140),
(75000001, 5942458462980894566, 5113303064593645510, 1776171632000, 771746025418607140),
(75000001, 2271194494315736278, 5113303064593645510, 1776171632000, 771746025418607140),
(75000001, 4077786835912479270, 5113303064593645510, 1776171632000, 771746025418607140),
(75000001, 7798685486413102987, 5113303064593645510, 1776171632000, 771746025418607140),
(75000001, 1819945285694278658, 4581680849204606450, 1776171636000, 6148960735497212287),
(75000001, 5942458462980894566, 4581680849204606450, 1776171636000, 6148960735497212287),
(75000001, 2271194494315736278, 4581680849204606450, 1776171636000, 6148960735497212287),
(75000001, 4077786835912479270, 4581680849204606450, 1776171636000, 6148960735497212287),
(75000001, 7798685486413102987, 4581680849204606450, 1776171636000, 6148960735497212287),
(75000001, 1819945285694278658, 5113303064593645510, 1776171635000, 2478673865580652677),
(75000001, 5942458462980894566, 5113303064593645510, 1776171635000, 2478673865580652677),
(75000001, 2271194494315736278, 5113303064593645510, 1776171635000, 2478673865580652677),
(75000001, 4077786835912479270, 5113303064593645510, 1776171635000, 2478673865580652677),
(75000001, 7798685486413102987, 5113303064593645510, 1776171635000, 2478673865580652677),
(75000001, 1819945285694278658, 4581680849204606450, 1776171639000, 4389744063335976132),
(75000001, 5942458462980894566, 4581680849204606450, 1776171639000, 4389744063335976132),
(75000001, 2271194494315736278, 4581680849204606450, 1776171639000, 4389744063335976132),
(75000001, 4077786835912479270, 4581680849204606450, 1776171639000, 4389744063335976132),
(75000001, 7798685486413102987, 4581680849204606450, 1776171639000, 4389744063335976132),
(75000001, 1819945285694278658, 5113303064593645510, 1776171638000, 1344101191537945844),
(75000001, 5942458462980894566, 5113303064593645510, 1776171638000, 1344101191537945844),
(75000001, 2271194494315736278, 5113303064593645510, 1776171638000, 1344101191537945844),
(75000001, 4077786835912479270, 5113303064593645510, 1776171638000, 1344101191537945844),
(75000001, 7798685486413102987, 5113303064593645510, 1776171638000, 1344101191537945844),
(75000001, 3850298769372867775, 3426043480806373334, 1776171644000, 226952967407455868),
(75000001, 8728785573168327327, 3426043480806373334, 1776171644000, 226952967407455868),
(75000001, 2271194494315736278, 3426043480806373334, 1776171644000, 226952967407455868),
(75000001, 4376367822307949085, 3426043480806373334, 1776171644000, 226952967407455868),
(75000001, 6673017274123783486, 3426043480806373334, 1776171644000, 226952967407455868),
(75000001, 3850298769372867775, 4787391349137931268, 1776171643000, 4277816277835380204),
(75000001, 8728785573168327327, 4787391349137931268, 1776171643000, 4277816277835380204),
(75000001, 2271194494315736278, 4787391349137931268, 1776171643000, 4277816277835380204),
(75000001, 4376367822307949085, 4787391349137931268, 1776171643000, 4277816277835380204),
(75000001, 6673017274123783486, 4787391349137931268, 1776171643000, 4277816277835380204),
(75000001, 1460563149175600253, 9194837664613086244, 1776171648000, 7367833360552601131),
(75000001, 8232956073534545825, 9194837664613086244, 1776171648000, 7367833360552601131),
(75000001, 2271194494315736278, 9194837664613086244, 1776171648000, 7367833360552601131),
(75000001, 2527124934320073460, 9194837664613086244, 1776171648000, 7367833360552601131),
(75000001, 5780397144039852293, 9194837664613086244, 1776171648000, 7367833360552601131),
(75000001, 1460563149175600253, 1263203758788630664, 1776171647000, 4546636381030451194),
(75000001, 8232956073534545825, 1263203758788630664, 1776171647000, 4546636381030451194),
(75000001, 2271194494315736278, 1263203758788630664, 1776171647000, 4546636381030451194),
(75000001, 2527124934320073460, 1263203758788630664, 1776171647000, 4546636381030451194),
(75000001, 5780397144039852293, 1263203758788630664, 1776171647000, 4546636381030451194),
(75000001, 2842541146698606986, 5673191980998771770, 1776171651000, 1318221729334744487),
(75000001, 3271260729988203036, 5673191980998771770, 1776171651000, 1318221729334744487),
(75000001, 2271194494315736278, 5673191980998771770, 1776171651000, 1318221729334744487),
(75000001, 7624916287437657096, 5673191980998771770, 1776171651000, 1318221729334744487),
(75000001, 8754163487298981644, 5673191980998771770, 1776171651000, 1318221729334744487),
(75000001, 2842541146698606986, 5078676260985756771, 1776171650000, 2316369444863556643),
(75000001, 3271260729988203036, 5078676260985756771, 1776171650000, 2316369444863556643),
(75000001, 2271194494315736278, 5078676260985756771, 1776171650000, 2316369444863556643),
(75000001, 7624916287437657096, 5078676260985756771, 1776171650000, 2316369444863556643),
(75000001, 8754163487298981644, 5078676260985756771, 1776171650000, 2316369444863556643),
(75000001, 1177226618370188964, 4356063286066936430, 1776171607000, 3582318072411027943),
(75000001, 4986543767355582586, 4356063286066936430, 1776171607000, 3582318072411027943),
(75000001, 2271194494315736278, 4356063286066936430, 1776171607000, 3582318072411027943),
(75000001, 2691017017944324705, 4356063286066936430, 1776171607000, 3582318072411027943),
(75000001, 4224050012844518027, 4356063286066936430, 1776171607000, 3582318072411027943),
(75000001, 7179049303855077574, 4356063286066936430, 1776171607000, 3582318072411027943),
(75000001, 4632364836182883912, 4485038209434651117, 1776171624000, 530361567605857251),
(75000001, 4874306695106898644, 4485038209434651117, 1776171624000, 530361567605857251),
(75000001, 413120452989384419, 4485038209434651117, 1776171624000, 530361567605857251),
(75000001, 2271194494315736278, 4485038209434651117, 1776171624000, 530361567605857251),
(75000001, 5901664738689355147, 4485038209434651117, 1776171624000, 530361567605857251),
(75000001, 8327201985033353616, 4485038209434651117, 1776171624000, 530361567605857251),
(75000001, 4632364836182883912, 4485038209434651117, 1776171622000, 2234041154649190039),
(75000001, 4874306695106898644, 4485038209434651117, 1776171622000, 2234041154649190039),
(75000001, 413120452989384419, 4485038209434651117, 1776171622000, 2234041154649190039),
(75000001, 2271194494315736278, 4485038209434651117, 1776171622000, 2234041154649190039),
(75000001, 2714729291509172842, 4485038209434651117, 1776171622000, 2234041154649190039),
(75000001, 8327201985033353616, 4485038209434651117, 1776171622000, 2234041154649190039),
(75000001, 4632364836182883912, 4485038209434651117, 1776171620000, 7287539574947140622),
(75000001, 4874306695106898644, 4485038209434651117, 1776171620000, 7287539574947140622),
(75000001, 413120452989384419, 4485038209434651117, 1776171620000, 7287539574947140622),
(75000001, 2271194494315736278, 4485038209434651117, 1776171620000, 7287539574947140622),
(75000001, 2974769930626630881, 4485038209434651117, 1776171620000, 7287539574947140622),
(75000001, 8327201985033353616, 4485038209434651117, 1776171620000, 7287539574947140622);

INSERT INTO news (repo, key, only_runs, version) VALUES
(75000001, 2527124934320073460, 0, 1);

INSERT INTO incidents (repo, id, cause, last_seen, issue, is_shared, words, summary) VALUES
(75000001, 77582220917229, 4467339372262897102, 1775822403000, NULL, 1, 'mlir :: pass/timing.mlir
premerge-monolithic-linux
worker-1
/build/llvm-project/mlir/test/pass/timing.mlir:12:10: error: check: expected string not found in input
; check: call void @pass_timing_mlir()', '{"id":"468f84b7f9ed","kind":"flake","failures":["MLIR :: Pass/timing.mlir"],"example":{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""},"latest":{"source":{"buildbot":{"builder":"premerge-monolithic-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":1,"number":122}}},"job":null,"at":"2026-04-10T12:00:03Z"},"trouble":null,"builders":["premerge-monolithic-linux"],"workers":["worker-1"],"pulls":[1,2,3,4],"runs_on_main":4,"is_still_red":false,"first_seen":"2026-03-25T12:00:03Z","last_seen":"2026-04-10T12:00:03Z","quiet_at":"2026-05-07T04:00:03Z","fixed":null,"culprit":null,"range":null,"rate":{"builder":"premerge-monolithic-linux","failed":4,"runs":28},"issue":null}'),
(75000002, 115184258034189, 3857447122145364927, 1776171655000, NULL, 1, 'tests/test_sync.py::test_retry_after_outage
tests / pytest (3.13)
runner-60000000011
runner-60000000017
runner-60000000023
runner-60000000053
timeouterror: the stock service sent no answer within the deadline', '{"id":"68c26cc8aa0d","kind":"flake","failures":["tests/test_sync.py::test_retry_after_outage"],"example":{"kind":"test","name":"tests/test_sync.py::test_retry_after_outage","identity":{"test":{"suite":"pytest","path":"tests/test_sync.py::test_retry_after_outage"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"TimeoutError: the stock service sent no answer within the deadline","text":"timeouterror: the stock service sent no answer within the deadline","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""},"latest":{"source":{"job":{"workflow":"Tests","name":"pytest (3.13)"}},"job":{"workflow_run":20000000037,"attempt":1,"id":60000000053},"at":"2026-04-14T13:00:55Z"},"trouble":null,"builders":["Tests / pytest (3.13)"],"workers":["runner-60000000011","runner-60000000017","runner-60000000023","runner-60000000053"],"pulls":[2],"runs_on_main":3,"is_still_red":false,"first_seen":"2026-04-05T12:00:02Z","last_seen":"2026-04-14T13:00:55Z","quiet_at":"2026-04-29T14:42:23.33333333Z","fixed":null,"culprit":null,"range":null,"rate":{"builder":"Tests / pytest (3.13)","failed":3,"runs":20},"issue":null}'),
(75000001, 164234745784252, 5942458462980894566, 1776171638000, 5, 1, 'mlir :: ir/parser.mlir
premerge linux
runner-60000000039
runner-60000000041
runner-60000000043
runner-60000000045
/build/llvm-project/mlir/test/ir/parser.mlir:12:10: error: check: expected string not found in input
; check: call void @ir_parser_mlir()', '{"id":"955ee1aea7bc","kind":"unknown","failures":["MLIR :: IR/parser.mlir"],"example":{"kind":"test","name":"MLIR :: IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""},"latest":{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000033,"attempt":1,"id":60000000045},"at":"2026-04-14T13:00:38Z"},"trouble":null,"builders":["premerge Linux"],"workers":["runner-60000000039","runner-60000000041","runner-60000000043","runner-60000000045"],"pulls":[11,12,13,14],"runs_on_main":0,"is_still_red":false,"first_seen":"2026-04-14T13:00:29Z","last_seen":"2026-04-14T13:00:38Z","quiet_at":"2026-04-17T13:00:38Z","fixed":null,"culprit":null,"range":null,"rate":null,"issue":5}'),
(75000001, 5518025799264, 3850298769372867775, 1776171643000, NULL, 0, 'mlir :: ir/traits.mlir
premerge linux
runner-60000000047
/build/llvm-project/mlir/test/ir/traits.mlir:12:10: error: check: expected string not found in input
; check: call void @ir_traits_mlir()', '{"id":"0504c3f7b660","kind":"unknown","failures":["MLIR :: IR/traits.mlir"],"example":{"kind":"test","name":"MLIR :: IR/traits.mlir","identity":{"test":{"suite":"MLIR","path":"IR/traits.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/traits.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_traits_mlir()","text":"check: expected string not found in input ; check: call void @ir_traits_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""},"latest":{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000034,"attempt":1,"id":60000000047},"at":"2026-04-14T13:00:43Z"},"trouble":null,"builders":["premerge Linux"],"workers":["runner-60000000047"],"pulls":[15],"runs_on_main":0,"is_still_red":false,"first_seen":"2026-04-14T13:00:43Z","last_seen":"2026-04-14T13:00:43Z","quiet_at":"2026-04-17T13:00:43Z","fixed":null,"culprit":null,"range":null,"rate":null,"issue":null}'),
(75000001, 179805611912047, 3271260729988203036, 1776171650000, 18, 0, 'mlir :: ir/locations.mlir
premerge linux
runner-60000000051
/build/llvm-project/mlir/test/ir/locations.mlir:12:10: error: check: expected string not found in input
; check: call void @ir_locations_mlir()', '{"id":"a38841a06b6f","kind":"unknown","failures":["MLIR :: IR/locations.mlir"],"example":{"kind":"test","name":"MLIR :: IR/locations.mlir","identity":{"test":{"suite":"MLIR","path":"IR/locations.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_locations_mlir()","text":"check: expected string not found in input ; check: call void @ir_locations_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""},"latest":{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000036,"attempt":1,"id":60000000051},"at":"2026-04-14T13:00:50Z"},"trouble":null,"builders":["premerge Linux"],"workers":["runner-60000000051"],"pulls":[17],"runs_on_main":0,"is_still_red":false,"first_seen":"2026-04-14T13:00:50Z","last_seen":"2026-04-14T13:00:50Z","quiet_at":"2026-04-17T13:00:50Z","fixed":null,"culprit":null,"range":null,"rate":null,"issue":18}'),
(75000001, 121795951566477, 4986543767355582586, 1776171607000, NULL, 1, 'mlir :: ir/attribute.mlir
mlir-linux
worker-2
/build/llvm-project/mlir/test/ir/attribute.mlir:12:10: error: check: expected string not found in input
; check: call void @ir_attribute_mlir()', '{"id":"6ec5d46d9e8d","kind":"flake","failures":["MLIR :: IR/attribute.mlir"],"example":{"kind":"test","name":"MLIR :: IR/attribute.mlir","identity":{"test":{"suite":"MLIR","path":"IR/attribute.mlir"}},"case":null,"file":null,"command":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/attribute.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_attribute_mlir()","text":"check: expected string not found in input ; check: call void @ir_attribute_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""},"latest":{"source":{"buildbot":{"builder":"mlir-linux","build":{"site":"http://127.0.0.1:40637/buildbot","builder_id":2,"number":101}}},"job":null,"at":"2026-04-14T13:00:07Z"},"trouble":null,"builders":["mlir-linux"],"workers":["worker-2"],"pulls":[6],"runs_on_main":1,"is_still_red":false,"first_seen":"2026-04-14T13:00:07Z","last_seen":"2026-04-14T13:00:07Z","quiet_at":"2026-04-21T13:00:07Z","fixed":null,"culprit":null,"range":null,"rate":{"builder":"mlir-linux","failed":1,"runs":2},"issue":null}'),
(75000001, 177548191814949, 4874306695106898644, 1776171626000, NULL, 1, 'mlir :: ir/region.mlir
premerge linux
premerge-monolithic-linux
runner-60000000037
worker-1
/build/llvm-project/mlir/test/ir/region.mlir:12:10: error: check: expected string not found in input
; check: call void @ir_region_mlir()', '{"id":"a17aa8e75525","kind":"break","failures":["MLIR :: IR/region.mlir"],"example":{"kind":"test","name":"MLIR :: IR/region.mlir","identity":{"test":{"suite":"MLIR","path":"IR/region.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_region_mlir()","text":"check: expected string not found in input ; check: call void @ir_region_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""},"latest":{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000029,"attempt":1,"id":60000000037},"at":"2026-04-14T13:00:26Z"},"trouble":null,"builders":["premerge Linux","premerge-monolithic-linux"],"workers":["runner-60000000037","worker-1"],"pulls":[10],"runs_on_main":3,"is_still_red":true,"first_seen":"2026-04-14T13:00:20Z","last_seen":"2026-04-14T13:00:26Z","quiet_at":"2026-04-17T13:00:26Z","fixed":null,"culprit":{"sha":"629b83a9505cdcbda9544263dcc7fabd33bbdb75","pull_request":9,"title":"Make change 9 (#9)"},"range":{"good":"72402913ac1a12a3f14f1388b7d9c0f07384b41f","bad":"629b83a9505cdcbda9544263dcc7fabd33bbdb75","commits":1},"rate":null,"issue":null}'),
(75000001, 142638780530102, 1460563149175600253, 1776171647000, 19, 0, 'mlir :: ir/affine-map.mlir
premerge linux
runner-60000000049
/build/llvm-project/mlir/test/ir/affine-map.mlir:12:10: error: check: expected string not found in input
; check: call void @ir_affine_map_mlir()', '{"id":"81baadd83db6","kind":"unknown","failures":["MLIR :: IR/affine-map.mlir"],"example":{"kind":"test","name":"MLIR :: IR/affine-map.mlir","identity":{"test":{"suite":"MLIR","path":"IR/affine-map.mlir"}},"case":null,"file":null,"command":null,"steps":["Build and Test"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/affine-map.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_affine_map_mlir()","text":"check: expected string not found in input ; check: call void @ir_affine_map_mlir()","distinctive":false},"files":[],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""},"latest":{"source":{"premerge":{"platform":"Linux"}},"job":{"workflow_run":20000000035,"attempt":1,"id":60000000049},"at":"2026-04-14T13:00:47Z"},"trouble":null,"builders":["premerge Linux"],"workers":["runner-60000000049"],"pulls":[16],"runs_on_main":0,"is_still_red":false,"first_seen":"2026-04-14T13:00:47Z","last_seen":"2026-04-14T13:00:47Z","quiet_at":"2026-04-17T13:00:47Z","fixed":null,"culprit":null,"range":null,"rate":null,"issue":19}');

INSERT INTO moved_incidents (repo, id, moved_to) VALUES
(75000001, 153827819093287, 177548191814949);

INSERT INTO running_builds (repo, id, stored_at) VALUES
(75000001, 32, 1776175200000);

INSERT INTO workflow_runs (repo, id, attempt, stored_at) VALUES
(75000002, 20000000023, 1, 1776168000000),
(75000002, 20000000024, 1, 1776168000000),
(75000002, 20000000021, 1, 1776168000000),
(75000002, 20000000022, 1, 1776168000000),
(75000002, 20000000019, 1, 1776168000000),
(75000002, 20000000020, 1, 1776168000000),
(75000002, 20000000017, 1, 1776168000000),
(75000002, 20000000018, 1, 1776168000000),
(75000002, 20000000015, 1, 1776168000000),
(75000002, 20000000016, 1, 1776168000000),
(75000002, 20000000013, 1, 1776168000000),
(75000002, 20000000014, 1, 1776168000000),
(75000002, 20000000011, 1, 1776168000000),
(75000002, 20000000012, 1, 1776168000000),
(75000002, 20000000009, 1, 1776168000000),
(75000002, 20000000010, 1, 1776168000000),
(75000002, 20000000007, 1, 1776168000000),
(75000002, 20000000008, 1, 1776168000000),
(75000002, 20000000005, 1, 1776168000000),
(75000002, 20000000006, 1, 1776168000000),
(75000002, 20000000037, 1, 1776171655000),
(75000001, 20000000029, 1, 1776171655000),
(75000001, 20000000030, 1, 1776171655000),
(75000001, 20000000031, 1, 1776171655000),
(75000001, 20000000032, 1, 1776171655000),
(75000001, 20000000033, 1, 1776171655000),
(75000001, 20000000034, 1, 1776171655000),
(75000001, 20000000035, 1, 1776171655000),
(75000001, 20000000036, 1, 1776171655000),
(75000001, 20000000025, 1, 1776175200000);

INSERT INTO buildbot_load (next_request_at, hour_began_at, bytes) VALUES
(0, 0, 0);

INSERT INTO followed_issues (repo, number, is_ours, incident, unasked_at, is_asked, shown_at, digest) VALUES
(75000001, 5, 0, NULL, NULL, 1, 1776175255000, 1708698721573135872),
(75000001, 18, 1, 179805611912047, NULL, 0, 1776175255000, 8314758432476739774);

INSERT INTO filed_causes (repo, cause, number, builder) VALUES
(75000001, 3271260729988203036, 18, NULL);

INSERT INTO culprits (repo, pull, run, cause) VALUES
(75000001, 9, 7287539574947140622, 4874306695106898644);

INSERT INTO reply_waits (repo, within_seconds, replies, waited_ms) VALUES
(75000002, 5, 1, 0),
(75000001, 5, 8, 0),
(75000001, 180, 1, 62000);

INSERT INTO daily_runs (repo, builder, day, runs) VALUES
(75000001, 428070712100711742, 1774396800000, 7),
(75000001, 428070712100711742, 1775088000000, 7),
(75000001, 428070712100711742, 1775433600000, 7),
(75000001, 428070712100711742, 1775779200000, 7),
(75000002, 9195685522352079606, 1776038400000, 2),
(75000002, 9195685522352079606, 1776124800000, 1),
(75000002, 9195685522352079606, 1775952000000, 2),
(75000002, 9195685522352079606, 1775865600000, 2),
(75000002, 9195685522352079606, 1775779200000, 2),
(75000002, 9195685522352079606, 1775692800000, 2),
(75000002, 9195685522352079606, 1775606400000, 2),
(75000002, 9195685522352079606, 1775520000000, 2),
(75000002, 9195685522352079606, 1775433600000, 2),
(75000002, 9195685522352079606, 1775347200000, 2),
(75000002, 9195685522352079606, 1775260800000, 1),
(75000001, 9072891616484490029, 1776124800000, 3),
(75000001, 428070712100711742, 1776124800000, 4);

INSERT INTO blips (run, repo, cause, report, position, passed_at) VALUES
(6357001289877992907, 75000001, 4467339372262897102, 7148801093058928837, 1774440001000, 1774440006000),
(4653783308613686815, 75000001, 4467339372262897102, 6906741700391302549, 1775131201000, 1775131206000),
(5321232070374667063, 75000001, 4467339372262897102, 8319693137025156350, 1775476801000, 1775476806000),
(8559425366777007042, 75000001, 4467339372262897102, 2323637582889256421, 1775822401000, 1775822406000);
