//! NATS as operators run it: on several nodes, with limits, behind TLS, and with accounts.

use std::net::SocketAddr;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use nkeys::KeyPair;
use serde_json::{Value, json};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::{TlsAcceptor, rustls};

use crate::support::{Nats, Relay, Signal, User, certify, lasting_address, wait_for, wait_until};

const STREAMS: [&str; 3] = ["TICKWIRE", "TICKWIRE_ROOMS", "KV_tickwire"];

fn refuses(user: &User, options: &str, words: &str) {
    user.run(&format!("relay --listen 127.0.0.1:0 --inspect 127.0.0.1:0 {options}"))
        .refuses(&["cannot join the cluster", words]);
}

/// A room that is played on one relay goes on on the next.
#[track_caller]
fn keeps_a_room(user: &User, options: &str) {
    let first = Relay::start(user, options);
    let played = first.visit("--room den");
    first.process.stop(Signal::SIGTERM).success();
    let second = Relay::start(user, options);
    second.visit("--room den");
    assert!(second.reopened_at("den") >= played);
}

#[test]
fn rooms_outlast_a_node_that_dies_with_their_relay_and_the_metrics_say_when_too_many_have() {
    let user = User::new();
    let mut nodes = Nats::cluster(&user);
    let (owner, rooms) = (nodes[0].relay("a", ""), ["r1", "r2", "r3", "r4"]);
    let bots = rooms.map(|room| owner.bots(&format!("--room {room}")));
    let infos = STREAMS.map(|stream| {
        let has_leader = |info: &Value| info["cluster"]["leader"].is_string();
        wait_for("a leader", || Some(nodes[0].info(stream)).filter(has_leader))
    });
    assert!(infos.iter().all(|info| info["config"]["num_replicas"] == 3), "{infos:?}");
    let leader: usize = infos[0]["cluster"]["leader"].as_str().unwrap().parse().unwrap();
    let heir = nodes[(leader + 1) % 3].relay("b", "");
    for room in rooms {
        wait_until("NATS to have some ticks", || nodes[0].stream(room).last_tick() > 15);
    }

    nodes[leader].kill();
    owner.process.stop(Signal::SIGKILL);
    for room in rooms {
        heir.await_players(room, 1);
        assert!(heir.reopened_at(room) > 0);
    }
    // A stream may still be electing its leader.
    wait_until("a new room", || heir.bots("--seconds 0.5 --room new").wait().code == Some(0));
    wait_until("the figure to show it", || heir.metric("nats_up") == 1.0);

    nodes[(leader + 2) % 3].kill();
    wait_until("the figure to show it", || heir.metric("nats_up") == 0.0);
    let _newcomer = heir.bots("--room newer");
    wait_until("a failure", || heir.metric(r#"opening_failures_total{store="nats"}"#) > 0.0);
    bots.into_iter().for_each(|bot| _ = Relay::dismiss(bot));
}

#[test]
fn a_relay_that_starts_with_nats_waits_for_a_leader_and_leaves_more_replicas_to_the_operator() {
    let user = User::new();
    let [mut first, mut second, mut late] = Nats::nodes(&user);
    first.launch();
    let cluster = format!("--cluster nats://relay:a%40b@{}", first.address);
    let relay = user
        .start(&format!("relay --listen {} --inspect 127.0.0.1:0 {cluster}", lasting_address()));
    relay.says("NATS may be electing a leader");
    second.launch();
    let relay = Relay::of(&user, relay);
    relay.process.says("it depends on one node");
    let bots = relay.bots("--room den");
    relay.log("den").play_on(5);

    late.launch();
    late.relay("b", "").process.says("back it up, then raise them");
    for stream in STREAMS {
        let replicas = || first.info(stream)["config"]["num_replicas"].as_u64();
        assert_eq!(wait_for("the stream's settings", replicas), 1);
    }
    let played = relay.log("den").text();
    wait_until("the match to be stored", || late.stream("den").text().starts_with(&played));
    user.verify(late.stream("den"));
    Relay::dismiss(bots);
}

#[test]
fn the_logs_age_follows_the_keep_time_both_ways() {
    let user = User::new();
    let nats = Nats::start(&user);
    let hours = ["1h", "100h", "forever", "2h"].map(|time| {
        let _relay = nats.relay("a", &format!("--keep-time {time} --room r{time}"));
        nats.info("TICKWIRE")["config"]["max_age"].as_u64().unwrap() / 3_600_000_000_000
    });
    assert_eq!(hours, [1, 100, 0, 2]);
}

#[test]
fn the_streams_fit_a_small_store_and_one_that_is_too_small_is_named() {
    let user = User::new();
    let nats = Nats::with(&user, "jetstream { max_file_store: 1G }");
    keeps_a_room(&user, &format!("--cluster nats://{}", nats.address));

    let user = User::new();
    let tiny = Nats::with(&user, "jetstream { max_file_store: 1M }");
    refuses(&user, &format!("--cluster nats://{}", tiny.address), "JetStream has no space");
}

#[test]
fn a_private_ca_is_named_as_the_cause_and_can_be_trusted() {
    let user = User::new();
    certify(&user, "own");
    let nats = Nats::with(&user, r#"tls { cert_file: "own.pem", key_file: "own.key" }"#);
    let cluster = format!("--cluster nats://{}", nats.address);
    refuses(&user, &cluster, "--cluster-ca");
    keeps_a_room(&user, &format!("{cluster} --cluster-ca own-ca.pem"));
}

/// Passes TLS on to `server` as plain text. So it says nothing before the handshake, as a server
/// with `handshake_first` does, which the NATS of some systems is too old for.
fn speak_tls_first(user: &User, server: SocketAddr) -> SocketAddr {
    let chain = vec![CertificateDer::from_pem_file(user.path("own.pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(user.path("own.key")).unwrap();
    #[expect(deprecated, reason = "the relay has no other provider built in")]
    let config = rustls::ServerConfig::builder().with_no_client_auth().with_single_cert(chain, key);
    let (acceptor, address) = (TlsAcceptor::from(Arc::new(config.unwrap())), lasting_address());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind(address)).unwrap();
    let serve = async move {
        while let Ok((socket, _)) = listener.accept().await {
            let handshake = acceptor.accept(socket);
            tokio::spawn(async move {
                let mut front = handshake.await?;
                let mut back = tokio::net::TcpStream::connect(server).await?;
                tokio::io::copy_bidirectional(&mut front, &mut back).await
            });
        }
    };
    std::thread::spawn(move || runtime.block_on(serve));
    address
}

#[test]
fn a_server_that_wants_the_handshake_first_is_joined() {
    let user = User::new();
    certify(&user, "own");
    let nats = Nats::with(&user, "");
    let address = speak_tls_first(&user, nats.address);
    Relay::start(&user, &format!("--cluster tls://{address} --cluster-ca own-ca.pem")).visit("");
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, mut nats: Value) -> String {
    nats["version"] = 2.into();
    let claims = json!({"iss": issuer.public_key(), "sub": subject.public_key(), "nats": nats});
    let parts = [json!({"typ": "JWT", "alg": "ed25519-nkey"}), claims];
    let signed = parts.map(|part| BASE64.encode(part.to_string())).join(".");
    format!("{signed}.{}", BASE64.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

#[test]
fn an_account_s_credentials_open_a_store_that_requires_each_stream_s_size() {
    let (operator, person) = (KeyPair::new_operator(), KeyPair::new_user());
    let (system, account) = (KeyPair::new_account(), KeyPair::new_account());
    let limits = json!({
        "subs": -1, "data": -1, "payload": -1, "conn": -1, "streams": -1, "consumer": -1,
        "mem_storage": 1 << 20, "disk_storage": 500 << 20, "max_bytes_required": true,
    });
    let accounts = json!({
        system.public_key(): jwt(&operator, &system, json!({"type": "account"})),
        account.public_key(): jwt(&operator, &account, json!({"type": "account", "limits": limits})),
    });
    let config = json!({
        "operator": jwt(&operator, &operator, json!({"type": "operator"})),
        "system_account": system.public_key(), "resolver": "MEMORY", "resolver_preload": accounts,
    });
    let user = User::new();
    let nats = Nats::with(&user, &format!("{config:#}"));
    let pass =
        jwt(&account, &person, json!({"type": "user", "subs": -1, "data": -1, "payload": -1}));
    let block = |kind: &str, text: &str| {
        format!("-----BEGIN {kind}-----\n{text}\n------END {kind}------\n\n")
    };
    user.write(
        "relay.creds",
        block("NATS USER JWT", &pass) + &block("USER NKEY SEED", &person.seed().unwrap()),
    );

    let cluster = format!("--cluster nats://{}", nats.address);
    refuses(
        &user,
        &format!("{cluster} --cluster-creds nats.conf"),
        "cannot use nats.conf as credentials",
    );
    keeps_a_room(&user, &format!("{cluster} --cluster-creds relay.creds"));
}
