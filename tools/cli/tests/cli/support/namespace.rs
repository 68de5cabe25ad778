//! Machines of a test's own, as network namespaces. They lie in a user namespace, so they need no
//! root, and they end with the processes that hold them.

use std::process::Command;

use super::{Process, User};

pub struct Machine<'a> {
    user: &'a User,
    holder: Process,
}

/// Says when the namespaces are ready, and then only keeps them.
const HOLD: &str = "ip link set lo up && echo ready >&2 && exec sleep 600";

impl<'a> Machine<'a> {
    /// The first of a network.
    pub fn new(user: &'a User) -> Self {
        Self::held_by(user, user.command("unshare", "--user --map-root-user --net"))
    }

    /// A switch, and `count` machines on it.
    pub fn bridged(user: &'a User, count: usize) -> (Self, Vec<Self>) {
        let switch = Self::new(user);
        switch.shell("ip link add name bridge0 up type bridge");
        let attach = |index| {
            let machine =
                switch.attach(&format!("port{index}"), &format!("10.7.0.{}/24", index + 1));
            switch.shell(&format!("ip link set port{index} master bridge0"));
            machine
        };
        let machines = (0..count).map(attach).collect();
        (switch, machines)
    }

    fn held_by(user: &'a User, mut unshare: Command) -> Self {
        let holder = user.spawn(with_sbin(&mut unshare).args(["sh", "-c", HOLD]));
        holder.says("ready");
        Self { user, holder }
    }

    /// Another, with a cable from its `eth0` at `address` to `port` here.
    pub fn attach(&self, port: &str, address: &str) -> Self {
        let other = Self::held_by(self.user, self.command("unshare", "--net"));
        self.connect(port, &other, "eth0", address);
        other
    }

    /// Lays a cable from `port` here to `interface` of `other`, and gives that end `address`.
    pub fn connect(&self, port: &str, other: &Self, interface: &str, address: &str) {
        let far = format!("peer name {interface} netns {}", other.holder.id());
        self.shell(&format!("ip link add name {port} up type veth {far}"));
        other.shell(&format!(
            "ip address add {address} dev {interface} && ip link set {interface} up"
        ));
    }

    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        self.user.spawn(self.command("sh", "-ec").arg(script)).wait().success().out
    }

    /// Starts `tickwire` on it.
    pub fn start(&self, arguments: &str) -> Process {
        self.user.spawn(&mut self.command(env!("CARGO_BIN_EXE_tickwire"), arguments))
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let enter = format!("--target {} --user --net --preserve-credentials", self.holder.id());
        let mut command = self.user.command("nsenter", &enter);
        with_sbin(&mut command).arg(program).args(arguments.split_whitespace());
        command
    }
}

/// `ip`, `nft` and `nats-server` are not on every user's path.
pub fn with_sbin(command: &mut Command) -> &mut Command {
    command.env("PATH", std::env::var("PATH").unwrap_or_default() + ":/usr/sbin:/sbin")
}
