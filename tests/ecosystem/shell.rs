//! Completions, and reports for programs.

use serde_json::{Value, json};

use crate::common::Scratch;

#[test]
fn bash_completes_commands_flags_presets_and_keys() {
    let scratch = Scratch::new();
    scratch.write("completions", scratch.succeed("completions bash"));
    for (typed, offered) in [
        ("gen", "generate"),
        ("sim transfer --los", "--loss"),
        ("check --preset 10g-", "10g-ecp5"),
        ("host ping --sock", "--socket"),
        ("sim transfer --set replay_b", "replay_buffer="),
    ] {
        scratch.write(
            "try",
            format!(
                r#"source completions
                COMP_WORDS=(ttpgen {typed}) && COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
                _ttpgen ttpgen "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
                echo -n "${{COMPREPLY[@]}}""#
            ),
        );
        assert_eq!(scratch.run("bash try"), offered);
    }
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert!(
            scratch
                .succeed(&format!("completions {shell}"))
                .contains("round-trip")
        );
    }
}

#[test]
fn the_commands_that_write_files_say_which() {
    let scratch = Scratch::new();
    let report = |line: &str| -> Value {
        serde_json::from_str(&scratch.succeed(&format!("{line} --json"))).unwrap()
    };
    assert_eq!(report("init"), json!({ "file": "ttp.toml" }));
    assert_eq!(report("init -")["text"], scratch.read("ttp.toml"));

    report("generate --set name=old -o core");
    let generated = report("generate ttp.toml -o core");
    assert_eq!(generated["top"], "ttp_core");
    let exists = |file: &Value| scratch.path("core").join(file.as_str().unwrap()).exists();
    let [files, removed] = ["files", "removed"].map(|key| generated[key].as_array().unwrap());
    assert!(files.len() > 100 && files.iter().all(exists));
    assert!(removed.len() > 100 && !removed.iter().any(exists));

    let sources = &report("build --board ecpix5 --sources-only")["sources"];
    assert!(scratch.path(sources.as_str().unwrap()).is_dir());
}
