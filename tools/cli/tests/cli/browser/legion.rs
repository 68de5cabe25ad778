//! Legion on a phone, beside native bots.

use serde_json::Value;

use super::{Chromium, Table};
use crate::support::User;

#[test]
fn a_phone_commands_an_army_in_a_world_of_ten_thousand_and_has_the_same_hashes() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "legion", ""), Chromium::start(&user));
    let tab = chromium.tab();
    tab.resize((360, 640), true);
    let tab = tab.open(&table.url(""));
    tab.tap(tab.await_drawn("tap here to join"));

    tab.await_drawn("Tap a town to attack it");
    tab.tap(tab.await_drawn("none"));
    tab.await_drawn("Drag over your army to select it");
    tab.touch("touchStart", &[(12.0, 140.0)]);
    tab.touch("touchMove", &[(348.0, 500.0)]);
    tab.touch("touchEnd", &[]);
    tab.await_drawn("Tap a town to attack it");
    let is_march = |command: &Value| command["move"].is_object() || command["attack"].is_object();
    table.await_command(&tab, || tab.tap((180.0, 220.0)), is_march);
    let halt = tab.await_drawn("halt");
    table.await_command(&tab, || tab.tap(halt), |command| command["halt"].is_object());

    let account = table.await_agreement(&tab);
    table.compare_with_bots(&[account]);
}
