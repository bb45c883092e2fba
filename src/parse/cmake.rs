//! Reads what makes a builder special from the command line of its configure step.

use crate::text::re;

const OPTIONS: usize = 40;

/// The `-D` options of the first `cmake` command in a log, without those that only suit the machine
/// that ran it.
pub fn cmake_options(log: &str) -> Vec<String> {
    let runs_cmake = re!(r#"^(?:\+ |Running: )?['"]?(?:\S*[/\\])?cmake(?:\.exe)?['"]? .*-D"#);
    let Some(command) = log.lines().find(|line| runs_cmake.is_match(line)) else {
        return Vec::new();
    };
    let of_the_machine = re!(
        r"^-D[^=]*(?:CCACHE|LAUNCHER|PARALLEL|INSTALL_PREFIX|LIT_ARGS)|[=; ](?:[A-Za-z]:)?[/\\][^/\\; ]+[/\\]|=\.\./"
    );
    let command = super::redact(command);
    let words = re!(r#"(?:'[^']*'|"[^"]*"|[^\s'"])+"#).find_iter(&command);
    let unquoted = words
        .map(|word| re!(r#"'([^']*)'|"([^"]*)""#).replace_all(word.as_str(), "$1$2").into_owned());
    unquoted
        .filter(|word| {
            word.starts_with("-D") && word.contains('=') && !of_the_machine.is_match(word)
        })
        .take(OPTIONS)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::cmake_options;

    #[test]
    fn options_lose_their_quotes_and_those_of_the_machine_are_left_out() {
        let wanted = [
            "-DLLVM_ENABLE_PROJECTS=clang;lld",
            "-DCMAKE_CXX_FLAGS=/W4 /WX",
            "-DBUILD_SHARED_LIBS=ON",
        ];
        for log in [
            "Builder: toy\ncmake -G Ninja ../llvm '-DLLVM_ENABLE_PROJECTS=clang;lld' '-DCMAKE_CXX_FLAGS=/W4 /WX' \
             -DLLVM_CCACHE_BUILD=ON -DCMAKE_C_COMPILER=/opt/bin/cc -DBUILD_SHARED_LIBS=ON\n in dir /b/build\n",
            "+ C:\\bin\\cmake.exe -DLLVM_ENABLE_PROJECTS=\"clang;lld\" \"-DCMAKE_CXX_FLAGS=/W4 /WX\" \
             -DZLIB_ROOT=C:\\libs\\zlib -DBUILD_SHARED_LIBS=ON ..\\llvm\r\n",
        ] {
            assert_eq!(cmake_options(log), wanted);
        }
        assert!(cmake_options("-- Try cmake -DLLVM_USE_LINKER=lld\n").is_empty());
    }
}
