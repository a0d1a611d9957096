//! Edits the `server` lines of a configuration whose template is not to be had.

use std::net::IpAddr;

use super::Servers;
use super::template::Server;

/// The name and address on a `server` line.
fn server(line: &str) -> Option<(&str, Option<IpAddr>)> {
    let mut words = line.split_whitespace();
    words.next().filter(|word| *word == "server")?;
    let name = words.next()?;
    let target = words.next()?;
    let host = target.rsplit_once(':').map_or(target, |(host, _port)| host);
    Some((name, host.trim_matches(['[', ']']).parse().ok()))
}

/// Templates may decorate the name, so the address counts too.
fn is_for(line: &str, name: &str, addresses: &[IpAddr]) -> bool {
    server(line).is_some_and(|(known, address)| {
        known == name || address.is_some_and(|address| addresses.contains(&address))
    })
}

pub fn lists(config: &str, name: &str, addresses: &[IpAddr]) -> bool {
    config.lines().any(|line| is_for(line, name, addresses))
}

/// Whether the lines say exactly this.
pub fn agree(config: &str, servers: &Servers) -> bool {
    let listed = config.lines().filter_map(|line| {
        let (name, address) = server(line)?;
        Some((
            name.to_owned(),
            Server {
                address: address?,
                weight: weight(line)?,
            },
        ))
    });
    listed.collect::<Servers>() == *servers
}

pub fn without(config: &str, name: &str, addresses: &[IpAddr]) -> String {
    config
        .split_inclusive('\n')
        .filter(|line| !is_for(line, name, addresses))
        .collect()
}

/// Gives weight 0 to the lines of the servers that have it.
pub fn drained(config: &str, servers: &Servers) -> String {
    let edit = |line: &str| {
        let leaving = servers
            .iter()
            .any(|(name, server)| server.weight == 0 && is_for(line, name, &[server.address]));
        if !leaving || weight(line) == Some(0) {
            return line.to_owned();
        }
        // HAProxy takes the last weight on a line.
        let end = line.find('#').unwrap_or(line.len());
        let (settings, rest) = line.split_at(line.split_at(end).0.trim_end().len());
        format!("{settings} weight 0{rest}")
    };
    config.split_inclusive('\n').map(edit).collect()
}

fn weight(line: &str) -> Option<u8> {
    let words = || {
        line.split('#')
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .skip(3)
    };
    words()
        .zip(words().skip(1))
        .filter(|(word, _)| *word == "weight")
        .last()?
        .1
        .parse()
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFIG: &str = "backend a\n  timeout server 77s\n  server cp-1 10.0.0.1:6443 weight 100 check # first\n  \
                          server cp-10 10.0.0.10:6443 weight 100\nbackend b\n  server rke2-cp-1 10.0.0.1:9345\n";

    fn servers(first_weight: u8) -> Servers {
        let server = |address: &str, weight| Server {
            address: address.parse().unwrap(),
            weight,
        };
        Servers::from([
            ("cp-1".into(), server("10.0.0.1", first_weight)),
            ("cp-10".into(), server("10.0.0.10", 100)),
        ])
    }

    #[test]
    fn only_the_leaving_servers_lines_go() {
        let left = without(CONFIG, "cp-1", &["10.0.0.1".parse().unwrap()]);
        assert_eq!(
            left,
            "backend a\n  timeout server 77s\n  server cp-10 10.0.0.10:6443 weight 100\nbackend b\n"
        );
        assert!(lists(
            "server x [fd00::1]:6443",
            "cp-1",
            &["fd00::1".parse().unwrap()]
        ));
    }

    #[test]
    fn draining_sets_the_weight_once() {
        assert!(agree(CONFIG, &servers(100)) && !agree(CONFIG, &servers(0)));
        let once = drained(CONFIG, &servers(0));
        assert_eq!(
            once,
            CONFIG
                .replace("check #", "check weight 0 #")
                .replace(":9345", ":9345 weight 0")
        );
        assert_eq!(drained(&once, &servers(0)), once);
    }
}
