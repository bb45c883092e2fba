# What holds for every repository. docs/reach.md describes the format.

# Read only in what the build says, never in a test's output. The first match wins.
machine_trouble:
  - phrase: the disk was full
    pattern: "(?i)no space left on device|not enough space on the disk|disk quota exceeded|insufficient disk space"
  - phrase: the disk failed
    pattern: "Input/output error|Read-only file system|Stale file handle"
  - phrase: the network failed
    pattern: "Could not resolve host|Temporary failure in name resolution|fatal: unable to access '|fatal: early EOF|error: RPC failed|fatal: the remote end hung up|fatal: (fetch-pack: invalid index-pack|Could not read from remote)|Failed to connect to [^ ]+ port"
  # Each names its installer, since a test's own connection can fail in the same words. A package that does not exist
  # and a conflict of versions are the change's fault.
  - phrase: a package registry or a download failed
    pattern: "(?m)Retry\\(total=0,.*after connection broken|pip\\._vendor\\.urllib3\\.exceptions\\.(ReadTimeout|Protocol)Error\
      |ERROR: HTTP error (5[0-9][0-9]|429)|CondaHTTPError: HTTP (000|5[0-9][0-9])\
      |^npm (ERR!|error) code (ETIMEDOUT|ECONNRESET|ECONNREFUSED|EAI_AGAIN|ENOTFOUND|E5[0-9][0-9]|E429)\
      |ERR_PNPM_FETCH_(5[0-9][0-9]|429)|^error .*(ESOCKETTIMEDOUT|Request failed .{1,2}5[0-9][0-9])\
      |^\\s*\\[(6|7|28|35|56)\\] (Could|Timeout|SSL connect|Failure when)\
      |failed to get successful HTTP response .*got (5[0-9][0-9]|429)\
      |(^go:|\\.go:[0-9]+:[0-9]+:) [^ ]+@v.*(i/o timeout|handshake timeout|connection re(set|fused)|: 50[0-9] )\
      |^E: Failed to fetch .*( 50[0-9] |[Cc]onnect|Temporary failure|Hash Sum mismatch|Mirror sync)\
      |Could not transfer artifact .*(timed out|Connection reset|status code: 50[0-9])\
      |toomanyrequests: You have reached|Error response from daemon: .*(Client\\.Timeout|HTTP status: 50[0-9])\
      |Failed to download (action|archive) .*(50[0-9]|Timeout|after [0-9]+ attempts)\
      |HTTP status (server error|client error \\(429)|Caused by: (operation timed out|dns error)\
      |failed to (solve|resolve source metadata): .*(: 50[0-9] [A-Z]|429 Too Many|i/o timeout|handshake timeout)\
      |wget: server returned error: HTTP/[0-9.]+ 50[234]|Received status code (50[0-9]|429) from server\
      |Response status code does not indicate success: 50[0-9]|Gem::RemoteFetcher.* (50[0-9] |timed out)\
      |could not be downloaded \\(HTTP/[0-9.]+ 50[0-9]\
      |https?://.* 50[234]:? (Service|Bad Gateway|Gateway)|50[234]:? (Service|Bad Gateway|Gateway).*https?://"
  - phrase: the checkout was damaged or locked
    pattern: "Unable to create '[^']*\\.lock': File exists|fatal: (index file corrupt|bad object|loose object)"
  - phrase: the compiler cache failed
    pattern: "^s?ccache: (error|caused by): (?i:.*(server|timed out|connect|storage|cache|temporary file))"
  - phrase: a cached precompiled header was stale
    pattern: "has been modified since the (precompiled header|PCH file)"
  - phrase: the worker was lost
    pattern: "runner has received a shutdown signal|lost communication with the server|hosted runner encountered an error|job was not acquired by Runner|Connection to the other side was lost|remoteFailed: \\[Failure"
  - phrase: a file was locked
    pattern: "being used by another process|user-mapped section open|Text file busy|LNK1104: cannot open file '[^']*\\.(exe|dll|pdb)'|(?i:failed to write output .*permission denied)"
  - phrase: the machine ran out of memory
    pattern: "Cannot allocate memory|out of heap space|virtual memory exhausted|LLVM ERROR: out of memory|paging file is too small"
    hint: true
  - phrase: a process was killed
    pattern: "Killed signal terminated program|unable to execute command: Killed|^Killed$"
    hint: true
  - phrase: it timed out
    pattern: "seconds without output|command timed out|\\(timed out\\)|Reached timeout of|exceeded the maximum execution time|The test timed out"
    hint: true
