//! Checks the address that webhooks will go to, from its text alone. Nothing is looked up or
//! contacted.

use std::net::IpAddr;

use anyhow::{Result, anyhow, bail, ensure};
use url::{Host, Url};

use crate::github::Api;
use crate::text::re;

/// Endings that the public DNS never resolves.
const PRIVATE_ENDINGS: [&str; 9] =
    ["local", "localdomain", "internal", "lan", "home", "corp", "arpa", "test", "invalid"];

/// From where a host can be reached.
#[derive(PartialEq, Eq)]
enum Scope {
    Machine,
    Network,
    Internet,
}

/// The server's address, without a final slash and without `/webhook`.
pub fn parse(text: &str, api: &Api) -> Result<String> {
    let Some((scheme, _)) = text.split_once("://") else {
        bail!("The address must start with https:// or http://.")
    };
    let is_web = ["https", "http"].iter().any(|web| scheme.eq_ignore_ascii_case(web));
    ensure!(
        is_web,
        "The address starts with “{scheme}://”. It must start with https:// or http://."
    );
    let url = Url::parse(text).map_err(|error| anyhow!("That is not an address: {error}."))?;
    ensure!(
        url.query().is_none() && url.fragment().is_none(),
        "Leave out everything from the “?” or “#” on: Alibi adds /webhook to the end of the address."
    );
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "Leave out the user name and password."
    );

    let host = url.host().ok_or(anyhow!("The address has no host name."))?;
    if let Host::Domain(name) = host {
        check_name(name.trim_end_matches('.'), api)?;
    }
    let advice = "Give a public address, or leave this empty and Alibi polls.";
    match scope(&host) {
        Scope::Machine => {
            bail!("GitHub cannot reach {host}, which only means “this machine”. {advice}")
        }
        // GitHub Enterprise Server may well be on the same network.
        Scope::Network if !api.is_enterprise_server() => {
            bail!("GitHub cannot reach {host}, which is known only on a private network. {advice}")
        }
        Scope::Network | Scope::Internet => {}
    }
    Ok(format!(
        "{}{}",
        url.origin().ascii_serialization(),
        url.path().trim_end_matches('/').trim_end_matches("/webhook")
    ))
}

fn check_name(name: &str, api: &Api) -> Result<()> {
    ensure!(
        re!(r"^[a-z0-9_-]+(\.[a-z0-9_-]+)*$").is_match(name),
        "“{name}” is not a host name. Give one address, whose name has only letters, digits, \
         hyphens and single dots."
    );
    let web = Url::parse(&api.web())?;
    let is_github = name == "github.com"
        || name.ends_with(".github.com")
        || [&api.url, &web].iter().any(|url| url.host_str() == Some(name));
    ensure!(
        !is_github,
        "That is an address on GitHub. Give the one at which GitHub can reach this server, or \
         leave this empty and Alibi polls."
    );
    Ok(())
}

fn scope(host: &Host<&str>) -> Scope {
    match *host {
        Host::Domain(name) => scope_of_name(name.trim_end_matches('.')),
        Host::Ipv4(ip) => scope_of_ip(ip.into()),
        Host::Ipv6(ip) => scope_of_ip(ip.to_canonical()),
    }
}

fn scope_of_name(name: &str) -> Scope {
    let ending = name.rsplit('.').next().unwrap_or(name);
    if ending == "localhost" {
        Scope::Machine
    } else if ending == name || PRIVATE_ENDINGS.contains(&ending) {
        Scope::Network
    } else {
        Scope::Internet
    }
}

fn scope_of_ip(ip: IpAddr) -> Scope {
    let is_private = match ip {
        IpAddr::V4(ip) => {
            let is_carrier_or_vpn = matches!(ip.octets(), [100, 64..=127, ..]);
            ip.is_private() || ip.is_link_local() || is_carrier_or_vpn
        }
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local(),
    };
    if ip.is_loopback() || ip.is_unspecified() {
        Scope::Machine
    } else if is_private {
        Scope::Network
    } else {
        Scope::Internet
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, api: &str) -> Result<String, String> {
        let api = Api { url: api.parse().unwrap(), web_url: None, timeout: Default::default() };
        parse(text, &api).map_err(|error| error.to_string())
    }

    #[test]
    fn an_address_is_tidied() {
        for (text, tidy) in [
            ("https://ci.example/", "https://ci.example"),
            ("HTTPS://CI.example/webhook", "https://ci.example"),
            ("http://ci.example:3000/alibi/webhook/", "http://ci.example:3000/alibi"),
            ("https://webhook.example/my-webhook", "https://webhook.example/my-webhook"),
            ("https://bücher.example", "https://xn--bcher-kva.example"),
        ] {
            assert_eq!(check(text, "https://api.github.example").as_deref(), Ok(tidy));
        }
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, cause) in [
            ("htps://ci.example", "“htps://”"),
            ("ci.example:3000", "must start with https://"),
            ("https//ci.example", "must start with https://"),
            ("https://", "empty host"),
            ("https://ci.example:port", "invalid port"),
            ("https://ci.example/?key=1", "“?”"),
            ("https://ci.example/#top", "“#”"),
            ("https://me:secret@ci.example", "password"),
            ("https://a,b.org", "not a host name"),
            ("https://a..org", "not a host name"),
            ("https://github.com/llvm/llvm-project", "address on GitHub"),
            ("https://github.example/llvm", "address on GitHub"),
            ("http://localhost.:3000", "this machine"),
            ("http://alibi.localhost", "this machine"),
            ("http://0.0.0.0", "this machine"),
            ("http://[::ffff:127.0.0.1]", "this machine"),
            ("http://alibi:3000", "private network"),
            ("http://laptop.local", "private network"),
            ("http://host.docker.internal", "private network"),
            ("http://192.168.1.5", "private network"),
            ("http://100.100.1.1", "private network"),
            ("http://[fd00::1]", "private network"),
        ] {
            let error = check(text, "https://api.github.example").unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }

    #[test]
    fn an_enterprise_server_may_reach_a_private_network() {
        assert!(check("https://alibi.corp.internal", "https://github.example/api/v3/").is_ok());
        assert!(check("https://localhost", "https://github.example/api/v3").is_err());
    }
}
