-- The rows that version 0.1.0 wrote for the story in upgrade.rs, in the schema of migration 0001.

INSERT INTO installations (id, app, suspended, can_rerun, paused_until, next_write_at, calls_left) VALUES
(7001, 4242, 0, 1, 0, 1776168036000, 4907);

INSERT INTO writes (installation, at) VALUES
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000),
(7001, 1776168036000);

INSERT INTO repos (id, installation, name, public, settings, settings_error) VALUES
(75000001, 7001, 'llvm/llvm-project', 1, 'issue_labels: [flaky]', NULL);

INSERT INTO cursors (repo, name, at) VALUES
(75000001, 'fill began', 1776168001000),
(75000001, 'fill open', 1000000000000),
(75000001, 'fill recent', 1768392001000),
(75000001, 'polled', 1776168001000),
(75000001, 'issues', 1776167401000),
(75000001, 'comments', 1776081601000),
(75000001, 'commits', 1776081601000),
(75000001, 'backfill since', 1773576001000),
(75000001, 'backfill issues', 1776167401000),
(75000001, 'backfill comments', 1773576001000);

INSERT INTO jobs (name, repo, lane, priority, run_at, asked_at, holds_from, attempts, wakes, owner, lease_until, delivery, error, task) VALUES
('upkeep', 0, 2, 3, 1776189601000, 1798210432871850, NULL, 0, 0, NULL, 0, NULL, NULL, '"upkeep"'),
('pull 75000001 1', 75000001, 1, 3, 1776168156000, 1798210435929659, NULL, 0, 0, NULL, 0, '8d1061f7-0000-4000-8000-e25e030c7e32', NULL, '{"pull":{"repo":75000001,"number":1}}'),
('pull 75000001 2', 75000001, 1, 3, 1776168156000, 1798210436407374, NULL, 0, 0, NULL, 0, 'd6e4faf2-0000-4000-8000-15ebf43a54de', NULL, '{"pull":{"repo":75000001,"number":2}}'),
('pull 75000001 3', 75000001, 1, 3, 1776168156000, 1798210437085366, NULL, 0, 0, NULL, 0, '29c9e266-0000-4000-8000-4ad4c34c9fc0', NULL, '{"pull":{"repo":75000001,"number":3}}'),
('pull 75000001 5', 75000001, 1, 3, 1776168156000, 1798210437857050, NULL, 0, 0, NULL, 0, 'bb9c4e8b-0000-4000-8000-baf57f347cb6', NULL, '{"pull":{"repo":75000001,"number":5}}'),
('pull 75000001 10', 75000001, 1, 1, 1776168038000, 1798210438110928, NULL, 1, 0, NULL, 0, '43e074c7-0000-4000-8000-ee5c118140fb', 'GET /repos/llvm/llvm-project/pulls/10/files got no usable answer from GitHub: 500 Internal Server Error', '{"pull":{"repo":75000001,"number":10}}'),
('event 7220cb905ca8759b', 75000001, 0, 1, 1776168036000, 1798210441194925, 1776168036000, 0, 0, NULL, 0, '2c9d1a22-0000-4000-8000-c420515bc7bc', NULL, '{"event":{"repo":75000001,"event":"{\"in\":{\"installation\":7001,\"repository\":{\"id\":75000001,\"full_name\":\"llvm/llvm-project\",\"private\":false,\"default_branch\":\"main\"},\"what\":{\"comment\":{\"action\":\"created\",\"comment\":{\"id\":5000000014,\"body\":\"/alibi related\",\"user\":{\"login\":\"maintainer\"},\"created_at\":\"2026-04-14T12:00:36Z\",\"updated_at\":\"2026-04-14T12:00:36Z\",\"issue_url\":\"http://127.0.0.1:37573/repos/llvm/llvm-project/issues/11\"},\"pull\":{\"number\":11,\"title\":\"Make change 11\",\"body\":\"\",\"user\":{\"login\":\"contributor-11\"},\"labels\":[],\"state\":\"open\",\"created_at\":\"2026-04-14T12:00:26Z\",\"updated_at\":\"2026-04-14T12:00:36Z\",\"closed_at\":null,\"pull_request\":{\"merged_at\":null}}}}}}"}}');

INSERT INTO pulls (repo, number, open, updated_at, head, pushed_at, corrections, standing, about) VALUES
(75000001, 1, 0, 1774440005000, 'd36740477a415a0d04c3bbff342aed6a7f3de1a3', NULL, NULL, '{"muted":false,"premerge":{"verdict":null,"cleared":[],"has_blamed":false},"merged":{"verdict":"unrelated","cleared":[910205131493230941,5987696159539161408],"has_blamed":false},"label":"ci-probably-unrelated","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":1,"title":"Make change 1","body":"","author":"contributor-1","created_at":"2026-03-25T12:00:01Z","merged_at":"2026-03-25T12:00:02Z","reverted_at":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}'),
(75000001, 2, 0, 1775131205000, '6e4fdcea1ba54c3d97bab08250cb0d63d2d82eac', NULL, NULL, '{"muted":false,"premerge":{"verdict":null,"cleared":[],"has_blamed":false},"merged":{"verdict":"unrelated","cleared":[1115026389285117430,3917922758633737114],"has_blamed":false},"label":"ci-probably-unrelated","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":2,"title":"Make change 2","body":"","author":"contributor-2","created_at":"2026-04-02T12:00:01Z","merged_at":"2026-04-02T12:00:02Z","reverted_at":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}'),
(75000001, 3, 0, 1775822405000, 'd63fa455513d8df00e32b7a86cd7748047186c20', NULL, NULL, '{"muted":false,"premerge":{"verdict":null,"cleared":[],"has_blamed":false},"merged":{"verdict":"unrelated","cleared":[1740121141437028107,2585739586355256289],"has_blamed":false},"label":"ci-probably-unrelated","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":3,"title":"Make change 3","body":"","author":"contributor-3","created_at":"2026-04-10T12:00:01Z","merged_at":"2026-04-10T12:00:02Z","reverted_at":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}'),
(75000001, 5, 0, 1776168008000, 'a5f3f50048b9d2d1feacc1bf753c0dcf816183e7', NULL, NULL, '{"muted":false,"premerge":{"verdict":null,"cleared":[],"has_blamed":false},"merged":{"verdict":"unrelated","cleared":[1492493075938664637,2598238575653475944],"has_blamed":false},"label":"ci-probably-unrelated","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":5,"title":"Make change 5","body":"","author":"contributor-5","created_at":"2026-04-14T12:00:04Z","merged_at":"2026-04-14T12:00:05Z","reverted_at":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}'),
(75000001, 6, 0, 1776168014000, '91850b477ed813df9b8f9fd4cf5fd51a8fbe2cda', NULL, NULL, NULL, '{"number":6,"title":"Make change 6","body":"","author":"contributor-6","created_at":"2026-04-14T12:00:13Z","merged_at":"2026-04-14T12:00:14Z","reverted_at":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}'),
(75000001, 7, 0, 1776168016000, '7362588f1cb37bbefbc9296cea65cc0abe98cabc', NULL, NULL, NULL, '{"number":7,"title":"Revert \"Make change 6\"","body":"Reverts llvm/llvm-project#6","author":"maintainer","created_at":"2026-04-14T12:00:15Z","merged_at":"2026-04-14T12:00:16Z","reverted_at":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}'),
(75000001, 8, 1, 1776168029000, '50849e2a4a4201f787bf07334e6afb9b298daad7', NULL, '[{"by":"maintainer","at":"2026-04-14T12:00:29Z","related":true,"triager":true,"issue":null,"reason":"It shares a header","comment_id":5000000009,"covers":["MLIR :: IR/parser.mlir: check: expected string not found in input ; check: call void @ir_parser_mlir()"]}]', '{"muted":false,"premerge":{"verdict":"related","cleared":[],"has_blamed":true},"merged":{"verdict":null,"cleared":[],"has_blamed":false},"label":"ci-probably-related","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":8,"title":"Make change 8","body":"","author":"contributor-8","created_at":"2026-04-14T12:00:17Z","merged_at":null,"reverted_at":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}'),
(75000001, 9, 1, 1776168035000, '6a3b1cbcbc29d45494957902e90e62d550bd3563', NULL, '[{"by":"maintainer","at":"2026-04-14T12:00:35Z","related":false,"triager":true,"issue":4,"reason":"","comment_id":5000000013,"covers":["MLIR :: IR/parser.mlir: check: expected string not found in input ; check: call void @ir_parser_mlir()"]}]', '{"muted":true,"premerge":{"verdict":null,"cleared":[],"has_blamed":false},"merged":{"verdict":null,"cleared":[],"has_blamed":false},"label":null,"label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":9,"title":"Make change 9","body":"","author":"contributor-9","created_at":"2026-04-14T12:00:20Z","merged_at":null,"reverted_at":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}'),
(75000001, 10, 1, 1776168025000, '30f745dc91a9d70e13b406b48aa88d91a72dc7ac', NULL, NULL, NULL, '{"number":10,"title":"Make change 10","body":"","author":"contributor-10","created_at":"2026-04-14T12:00:23Z","merged_at":null,"reverted_at":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}'),
(75000001, 11, 1, 1776168036000, '41095c5a329ded1bf0e028cf817279e6cf01618e', NULL, NULL, '{"muted":false,"premerge":{"verdict":"unrelated","cleared":[852953541542654786,2414039678586025664],"has_blamed":false},"merged":{"verdict":null,"cleared":[],"has_blamed":false},"label":"ci-probably-unrelated","label_unsettled":false,"corrections_posted":0,"reruns":[]}', '{"number":11,"title":"Make change 11","body":"","author":"contributor-11","created_at":"2026-04-14T12:00:26Z","merged_at":null,"reverted_at":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}'),
(75000001, 12, 1, 1776168036000, 'c153fffa5d13c1650da6289c2f23ee90d78c92b9', NULL, NULL, '{"muted":false,"premerge":{"verdict":"unrelated","cleared":[4174623507706461444,7244697395084745998],"has_blamed":false},"merged":{"verdict":null,"cleared":[],"has_blamed":false},"label":"ci-probably-unrelated","label_unsettled":false,"corrections_posted":0,"reruns":[{"comment":5000000012,"head":"c153fffa5d13c1650da6289c2f23ee90d78c92b9","attempt":1}]}', '{"number":12,"title":"Make change 12","body":"","author":"contributor-12","created_at":"2026-04-14T12:00:31Z","merged_at":null,"reverted_at":null,"base_at":null,"files":[],"changed_files":null,"patches":{},"stacked":false,"parents":[],"pushed_since":false}');

INSERT INTO reverts (repo, pull, at) VALUES
(75000001, 6, 1776168016000);

INSERT INTO reports (id, repo, pull, comment, at, stored_at, failed, live, standing, passed_on_rerun, rules, source, tested, patches, followed, body) VALUES
(910205131493230941, 75000001, 1, 5000000001, 1774440005000, 1776168036000, 1, 1, 1, 0, 1, '{"buildbot":{"builder":"mlir-20","build":{"site":"https://lab.llvm.org/buildbot","builder_id":1,"number":101}}}', '{"head":"d36740477a415a0d04c3bbff342aed6a7f3de1a3","job":null,"base_at":"2026-03-25T12:00:02Z","files":["bolt/lib/Core/Relocation.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{}', '{"log":{"read":{"failures":[{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}],"cut":false}},"later_builds":[],"watching":true}', 'LLVM Buildbot has detected a new failure on builder `mlir-20` running on `worker-1` while building `bolt` at step 4 "test-build-unified-tree-check-all".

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

</details>'),
(3917922758633737114, 75000001, 2, 5000000002, 1775131205000, 1776168036000, 1, 1, 1, 0, 1, '{"buildbot":{"builder":"mlir-12","build":{"site":"https://lab.llvm.org/buildbot","builder_id":2,"number":101}}}', '{"head":"6e4fdcea1ba54c3d97bab08250cb0d63d2d82eac","job":null,"base_at":"2026-04-02T12:00:02Z","files":["bolt/lib/Core/Relocation.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{}', '{"log":{"read":{"failures":[{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}],"cut":false}},"later_builds":[],"watching":true}', 'LLVM Buildbot has detected a new failure on builder `mlir-12` running on `worker-1` while building `bolt` at step 4 "test-build-unified-tree-check-all".

Full details are available at: https://lab.llvm.org/buildbot/#/builders/2/builds/101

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

</details>'),
(2585739586355256289, 75000001, 3, 5000000003, 1775822405000, 1776168036000, 1, 1, 1, 0, 1, '{"buildbot":{"builder":"mlir-4","build":{"site":"https://lab.llvm.org/buildbot","builder_id":3,"number":101}}}', '{"head":"d63fa455513d8df00e32b7a86cd7748047186c20","job":null,"base_at":"2026-04-10T12:00:02Z","files":["bolt/lib/Core/Relocation.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{}', '{"log":{"read":{"failures":[{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}],"cut":false}},"later_builds":[],"watching":true}', 'LLVM Buildbot has detected a new failure on builder `mlir-4` running on `worker-1` while building `bolt` at step 4 "test-build-unified-tree-check-all".

Full details are available at: https://lab.llvm.org/buildbot/#/builders/3/builds/101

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

</details>'),
(2598238575653475944, 75000001, 5, 5000000004, 1776168008000, 1776168036000, 1, 1, 1, 0, 1, '{"buildbot":{"builder":"mlir-linux","build":{"site":"https://lab.llvm.org/buildbot","builder_id":4,"number":101}}}', '{"head":"a5f3f50048b9d2d1feacc1bf753c0dcf816183e7","job":null,"base_at":"2026-04-14T12:00:05Z","files":["llvm/lib/Support/StringMap.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{}', '{"log":{"read":{"failures":[{"kind":"test","name":"MLIR :: IR/region.mlir","identity":{"test":{"suite":"MLIR","path":"IR/region.mlir"}},"case":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_region_mlir()","text":"check: expected string not found in input ; check: call void @ir_region_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/region.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_region_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}],"cut":false}},"later_builds":[{"number":102,"at":"2026-04-14T12:00:10Z","result":"passed","failures":[],"passed_steps":["worker_preparation","checkout","cmake-configure","build-unified-tree","test-build-unified-tree-check-all"],"commits":[{"message":"Update the release notes","author":"maintainer","files":["flang/docs/ReleaseNotes.md"]}]},{"number":103,"at":"2026-04-14T12:00:12Z","result":"failed","failures":[{"kind":"compile","name":"tools/mlir/lib/IR/CMakeFiles/IR.dir/Block.cpp.o","identity":{"target":"tools/mlir/lib/IR/CMakeFiles/IR.dir/Block.cpp"},"case":null,"steps":["build-unified-tree"],"symptom":{"class":"diagnostic","line":"/build/llvm-project/mlir/lib/IR/Block.cpp:42:7: error: expected '';''","text":"block.cpp: expected '';''","distinctive":false},"files":["/build/llvm-project/mlir/lib/IR/Block.cpp"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":""}],"passed_steps":["worker_preparation","checkout","cmake-configure"],"commits":null}],"watching":true}', 'LLVM Buildbot has detected a new failure on builder `mlir-linux` running on `worker-1` while building `llvm` at step 4 "test-build-unified-tree-check-all".

Full details are available at: https://lab.llvm.org/buildbot/#/builders/4/builds/101

<details>
<summary>Here is the relevant piece of the build log for the reference</summary>

```
Step 4 (test-build-unified-tree-check-all) failure: test (failure)
******************** TEST ''MLIR :: IR/region.mlir'' FAILED ********************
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

********************

```

</details>'),
(6295578059854382987, 75000001, 8, 5000000005, 1776168019000, 1776168036000, 1, 1, 1, 0, 1, '{"premerge":{"platform":"Linux"}}', '{"head":"50849e2a4a4201f787bf07334e6afb9b298daad7","job":60000000013,"base_at":"2026-04-14T12:00:17Z","files":["bolt/lib/Core/Relocation.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{"bolt/lib/Core/Relocation.cpp":"@@ -1 +1 @@\n-int before;\n+int after;"}', '{"log":null,"later_builds":[],"watching":false}', '<!--PREMERGE ADVISOR COMMENT: Linux-->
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

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.'),
(6724927975594311472, 75000001, 9, 5000000006, 1776168022000, 1776168036000, 1, 1, 1, 0, 1, '{"premerge":{"platform":"Linux"}}', '{"head":"6a3b1cbcbc29d45494957902e90e62d550bd3563","job":60000000015,"base_at":"2026-04-14T12:00:20Z","files":["bolt/lib/Core/Relocation.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{"bolt/lib/Core/Relocation.cpp":"@@ -1 +1 @@\n-int before;\n+int after;"}', '{"log":{"read":{"failures":[{"kind":"test","name":"MLIR :: IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}],"cut":false}},"later_builds":[],"watching":false}', '<!--PREMERGE ADVISOR COMMENT: Linux-->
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

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.'),
(5959717324241823405, 75000001, 10, 5000000007, 1776168025000, 1776168036000, 1, 1, 1, 0, 1, '{"premerge":{"platform":"Linux"}}', NULL, NULL, NULL, '<!--PREMERGE ADVISOR COMMENT: Linux-->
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

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.'),
(852953541542654786, 75000001, 11, 5000000008, 1776168028000, 1776168036000, 1, 1, 1, 0, 1, '{"premerge":{"platform":"Linux"}}', '{"head":"41095c5a329ded1bf0e028cf817279e6cf01618e","job":60000000019,"base_at":"2026-04-14T12:00:26Z","files":["bolt/lib/Core/Relocation.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{"bolt/lib/Core/Relocation.cpp":"@@ -1 +1 @@\n-int before;\n+int after;"}', '{"log":{"read":{"failures":[{"kind":"test","name":"MLIR :: IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}],"cut":false}},"later_builds":[],"watching":false}', '<!--PREMERGE ADVISOR COMMENT: Linux-->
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

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.'),
(7244697395084745998, 75000001, 12, 5000000011, 1776168033000, 1776168036000, 1, 1, 1, 0, 1, '{"premerge":{"platform":"Linux"}}', '{"head":"c153fffa5d13c1650da6289c2f23ee90d78c92b9","job":60000000021,"base_at":"2026-04-14T12:00:31Z","files":["bolt/lib/Core/Relocation.cpp"],"changed_files":1,"stacked":false,"parents":[]}', '{"bolt/lib/Core/Relocation.cpp":"@@ -1 +1 @@\n-int before;\n+int after;"}', '{"log":{"read":{"failures":[{"kind":"test","name":"MLIR :: IR/locations.mlir","identity":{"test":{"suite":"MLIR","path":"IR/locations.mlir"}},"case":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_locations_mlir()","text":"check: expected string not found in input ; check: call void @ir_locations_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/locations.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_locations_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}],"cut":false}},"later_builds":[],"watching":false}', '<!--PREMERGE ADVISOR COMMENT: Linux-->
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

If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.');

INSERT INTO failures (report, position, label, failure) VALUES
(5959717324241823405, 0, 'MLIR :: IR/parser.mlir', '{"kind":"test","name":"MLIR.IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(910205131493230941, 0, 'MLIR :: Pass/timing.mlir', '{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(3917922758633737114, 0, 'MLIR :: Pass/timing.mlir', '{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(2585739586355256289, 0, 'MLIR :: Pass/timing.mlir', '{"kind":"test","name":"MLIR :: Pass/timing.mlir","identity":{"test":{"suite":"MLIR","path":"Pass/timing.mlir"}},"case":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @Pass_timing_mlir()","text":"check: expected string not found in input ; check: call void @pass_timing_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/Pass/timing.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/Pass/timing.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @Pass_timing_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(6295578059854382987, 0, 'MLIR :: IR/parser.mlir', '{"kind":"test","name":"MLIR.IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(2598238575653475944, 0, 'MLIR :: IR/region.mlir', '{"kind":"test","name":"MLIR :: IR/region.mlir","identity":{"test":{"suite":"MLIR","path":"IR/region.mlir"}},"case":null,"steps":["test-build-unified-tree-check-all"],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_region_mlir()","text":"check: expected string not found in input ; check: call void @ir_region_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/region.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/region.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_region_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(6724927975594311472, 0, 'MLIR :: IR/parser.mlir', '{"kind":"test","name":"MLIR.IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(852953541542654786, 0, 'MLIR :: IR/parser.mlir', '{"kind":"test","name":"MLIR.IR/parser.mlir","identity":{"test":{"suite":"MLIR","path":"IR/parser.mlir"}},"case":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_parser_mlir()","text":"check: expected string not found in input ; check: call void @ir_parser_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/parser.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}'),
(7244697395084745998, 0, 'MLIR :: IR/locations.mlir', '{"kind":"test","name":"MLIR.IR/locations.mlir","identity":{"test":{"suite":"MLIR","path":"IR/locations.mlir"}},"case":null,"steps":[],"symptom":{"class":"expectation","line":"/build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_locations_mlir()","text":"check: expected string not found in input ; check: call void @ir_locations_mlir()","distinctive":false},"files":["/build/llvm-project/mlir/test/IR/locations.mlir"],"symbols":[],"referrers":[],"crashed":null,"advice":null,"output":"Exit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_locations_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n"}');

INSERT INTO failure_keys (repo, key, at, report, position) VALUES
(75000001, 1819945285694278658, 1776168025000, 5959717324241823405, 0),
(75000001, 4796799995846821720, 1776168025000, 5959717324241823405, 0),
(75000001, 8616221797546309542, 1776168025000, 5959717324241823405, 0),
(75000001, 1976715578713100893, 1774440005000, 910205131493230941, 0),
(75000001, 2178809700680909073, 1774440005000, 910205131493230941, 0),
(75000001, 8490124782651934219, 1774440005000, 910205131493230941, 0),
(75000001, 5362977374847124384, 1775131205000, 3917922758633737114, 0),
(75000001, 5791244279400560782, 1775131205000, 3917922758633737114, 0),
(75000001, 8490124782651934219, 1775131205000, 3917922758633737114, 0),
(75000001, 6677197362953406858, 1775822405000, 2585739586355256289, 0),
(75000001, 7225052561745772707, 1775822405000, 2585739586355256289, 0),
(75000001, 8490124782651934219, 1775822405000, 2585739586355256289, 0),
(75000001, 1819945285694278658, 1776168019000, 6295578059854382987, 0),
(75000001, 2633066652958813205, 1776168019000, 6295578059854382987, 0),
(75000001, 6550173077462910846, 1776168019000, 6295578059854382987, 0),
(75000001, 3650384811012801251, 1776168008000, 2598238575653475944, 0),
(75000001, 4632364836182883912, 1776168008000, 2598238575653475944, 0),
(75000001, 4755127088045458206, 1776168008000, 2598238575653475944, 0),
(75000001, 1819945285694278658, 1776168022000, 6724927975594311472, 0),
(75000001, 3956239893782279003, 1776168022000, 6724927975594311472, 0),
(75000001, 8366935184953822036, 1776168022000, 6724927975594311472, 0),
(75000001, 1819945285694278658, 1776168028000, 852953541542654786, 0),
(75000001, 3851549508003676797, 1776168028000, 852953541542654786, 0),
(75000001, 9198807697978864972, 1776168028000, 852953541542654786, 0),
(75000001, 2842541146698606986, 1776168033000, 7244697395084745998, 0),
(75000001, 2995307670848120880, 1776168033000, 7244697395084745998, 0),
(75000001, 3634343682395648178, 1776168033000, 7244697395084745998, 0);

INSERT INTO issues (repo, number, closed_at, rules, unvetted, issue) VALUES
(75000001, 4, NULL, 1, NULL, '{"number":4,"title":"MLIR :: IR/parser.mlir is flaky on the buildbots","body":"Exit Code: 1\n\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n\n--\n\nStill happens.","author":"reporter","labels":[],"state":"open","created_at":"2026-04-14T12:00:02Z","closed_at":null,"updated_at":"2026-04-14T12:00:03Z","edited_at":"2026-04-14T12:00:03Z","original":{"title":"MLIR :: IR/parser.mlir is flaky on the buildbots","body":"Exit Code: 1\n\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/parser.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_parser_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n\n--"},"trusted":false}'),
(75000001, 13, NULL, 1, NULL, '{"number":13,"title":"[CI] `MLIR.IR/locations.mlir` failed","body":"<!-- alibi filed 5226126369953963971 maintainer -->\n`MLIR.IR/locations.mlir` failed on Linux premerge.\n\n```text\n/build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @IR_locations_mlir()\n```\n\nSeen on:\n- [pull request 12](https://redirect.github.com/llvm/llvm-project/pull/12), `premerge Linux`, 2026-04-14\n\nTo reproduce it:\n\n```sh\nbuild/bin/llvm-lit -v mlir/test/IR/locations.mlir\n```\n\nAlibi matches later failures by this block, if someone with triage rights asked for it:\n\n```alibi\ntest: MLIR :: IR/locations.mlir\nerror: check: expected string not found in input ; check: call void @ir_locations_mlir()\n```\n\n<details>\n<summary>Output</summary>\n\n```text\nExit Code: 1\nCommand Output (stdout):\n--\n# RUN: at line 1\n/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n# .---command stderr------------\n# | /build/llvm-project/mlir/test/IR/locations.mlir:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @IR_locations_mlir()\n# |          ^\n# `-----------------------------\n# error: command failed with exit status: 1\n--\n```\n\n</details>\n\n<sub>Filed by Alibi at the request of `maintainer`.</sub>","author":"maintainer","labels":["flaky"],"state":"open","created_at":"2026-04-14T12:00:36Z","closed_at":null,"updated_at":"2026-04-14T12:00:36Z","edited_at":null,"original":null,"trusted":true}');

INSERT INTO issue_keys (repo, key, number) VALUES
(75000001, 4077786835912479270, 4),
(75000001, 7624916287437657096, 13),
(75000001, 8754163487298981644, 13);

INSERT INTO verdicts (repo, pull, merged, verdict, digest, waited_ms) VALUES
(75000001, 1, 1, '"unrelated"', 1855880189045151026, 0),
(75000001, 2, 1, '"unrelated"', 3581626887779721491, 0),
(75000001, 3, 1, '"unrelated"', 6531550571860027107, 0),
(75000001, 8, 0, '"related"', 8724604718568961406, 0),
(75000001, 9, 0, '"unrelated"', 541480680929121064, NULL),
(75000001, 5, 1, '"unrelated"', 5840058702567001189, 0),
(75000001, 11, 0, '"unrelated"', 5916278504387595137, 0),
(75000001, 12, 0, '"unrelated"', 6668667983381626199, 0);

INSERT INTO doubts (repo, key, pull, at, decided) VALUES
(75000001, 413120452989384419, 5, 1776168036000, 1),
(75000001, 2271194494315736278, 5, 1776168036000, 1),
(75000001, 3650384811012801251, 5, 1776168036000, 1),
(75000001, 4632364836182883912, 5, 1776168036000, 1),
(75000001, 8327201985033353616, 5, 1776168036000, 1);

INSERT INTO commands (repo, comment, pull, author, at, done_at, answered, commands) VALUES
(75000001, 5000000009, 8, 'maintainer', 1776168029000, 1776168036000, 1, '[{"related":{"reason":"It shares a header"}}]'),
(75000001, 5000000010, 9, 'maintainer', 1776168030000, 1776168036000, 1, '["mute"]'),
(75000001, 5000000012, 12, 'maintainer', 1776168034000, 1776168036000, 1, '["file","rerun"]'),
(75000001, 5000000013, 9, 'maintainer', 1776168035000, 1776168036000, 1, '[{"unrelated":{"issue":4,"reason":""}}]');

INSERT INTO intents (repo, pull, what, at, digest, created) VALUES
(75000001, 1, '<!-- alibi verdict merged -->', 1776168036000, 8019197086057962998, 5000000015),
(75000001, 2, '<!-- alibi verdict merged -->', 1776168036000, 5344832714097353136, 5000000016),
(75000001, 3, '<!-- alibi verdict merged -->', 1776168036000, 3451888633358207102, 5000000017),
(75000001, 8, '<!-- alibi verdict premerge -->', 1776168036000, 3836812638630725477, 5000000018),
(75000001, 5, '<!-- alibi verdict merged -->', 1776168036000, 6490767558732292661, 5000000019),
(75000001, 11, '<!-- alibi verdict premerge -->', 1776168036000, 6560076914760830064, 5000000020),
(75000001, 12, '<!-- alibi verdict premerge -->', 1776168036000, 3490811729575652614, 5000000021),
(75000001, 12, 'file 5000000012', 1776168036000, 5226126369953963971, NULL),
(75000001, 0, '5226126369953963971', 1776168036000, 0, 13),
(75000001, 12, '<!-- alibi answer 5000000012 -->', 1776168036000, 3204320854618547721, 5000000022);
