//! One run on one topology: clients work while faults strike, one at a time.

use std::path::PathBuf;

use fastrand::Rng;

use crate::check::has_recovered;
use crate::clock::{MILLISECOND, Micros, SECOND, now, pause};
use crate::fault::{Fault, Topology};
use crate::history::{History, INSTANCES, Strike};
use crate::instance::Instance;
use crate::stage::{self, Blow, Stage, a_while};
use crate::worker::Bug;
use crate::workload::{CLIENTS, Running, Workload};

/// Long enough for instances to see a new replica and to take leases again.
const CALM: Micros = 1200 * MILLISECOND;
const RECOVERY_PATIENCE: Micros = 10 * SECOND;

#[derive(Clone, Debug)]
pub struct Plan {
    /// This crate's binary, which the instances run.
    pub program: PathBuf,
    pub topology: Topology,
    pub seed: u64,
    pub faults: Vec<Fault>,
    /// The clients go on after the last fault until they have made this many calls.
    pub operations: usize,
    /// No fault starts after it, and the clients stop.
    pub time_limit: Micros,
    pub bug: Option<Bug>,
}

/// Panics if a server or an instance fails other than by a fault.
pub fn run(plan: &Plan) -> History {
    let stage = stage::start(plan.topology);
    let instances =
        std::array::from_fn(|index| Instance::start(&plan.program, &stage.url(index), plan.bug));
    let (workload, mut rng, began) = (Workload::default(), Rng::with_seed(plan.seed), now());
    let in_time = || now() < began + plan.time_limit;
    let strikes = std::thread::scope(|scope| {
        let workload = &workload;
        let _running = Running(workload);
        for instance in instances.iter().enumerate() {
            for role in CLIENTS.into_iter().flat_map(|(role, count)| vec![role; count]) {
                let rng = rng.fork();
                scope.spawn(move || workload.client(role, instance, rng));
            }
        }
        pause(CALM);
        let scene = Scene { stage: &*stage, instances: &instances, workload };
        let faults = plan.faults.iter().take_while(|_| in_time());
        let strikes = faults.map(|fault| scene.strike(*fault, &mut rng)).collect();
        while workload.operations.lock().len() < plan.operations && in_time() {
            pause(100 * MILLISECOND);
        }
        strikes
    });
    instances.iter().for_each(Instance::assert_sound);
    History { began, ended: now(), operations: workload.operations.into_inner(), strikes }
}

struct Scene<'a> {
    stage: &'a dyn Stage,
    instances: &'a [Instance; INSTANCES],
    workload: &'a Workload,
}

impl Scene<'_> {
    /// Returns when all has healed.
    fn strike(&self, fault: Fault, rng: &mut Rng) -> Strike {
        let (primaries, earlier) =
            (self.stage.primary_ports(), self.workload.operations.lock().len());
        let began = now();
        let Blow { restored, frozen, lossy, spared } = self.inflict(fault, rng);
        let failover = lossy.then_some(began..=restored);
        let strike =
            Strike { fault, began, restored, ended: Micros::MAX, frozen, failover, spared };

        self.stage.wait_healthy();
        let give_up_at = now() + RECOVERY_PATIENCE;
        pause(CALM);
        while !has_recovered(&strike, &self.workload.operations.lock()[earlier..])
            && now() < give_up_at
        {
            pause(100 * MILLISECOND);
        }
        self.stage.wait_healthy();
        let ended = now();
        // On a busy machine a primary may be taken for dead, and replaced unasked.
        if !fault.replaces_primary() && self.stage.primary_ports() != primaries {
            return Strike { ended, failover: Some(began..=ended), spared: [].into(), ..strike };
        }
        Strike { ended, ..strike }
    }

    fn inflict(&self, fault: Fault, rng: &mut Rng) -> Blow {
        let victim = rng.usize(..INSTANCES);
        match fault {
            Fault::FreezeInstance => {
                self.instances[victim].freeze_for(a_while(rng));
                Blow { frozen: Some(victim), ..Blow::restored_now() }
            }
            Fault::KillInstance => {
                self.instances[victim].kill_for(a_while(rng));
                Blow::restored_now()
            }
            Fault::KillSubscribers => stage::kill_subscribers(self.stage.nodes(), rng),
            _ => self.stage.strike(fault, rng),
        }
    }
}
