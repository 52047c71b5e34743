#include "sim/study/slurm.hpp"

#include <unistd.h>

#include "sim/study/processes.hpp"
#include "tests/sim/study/studies.hpp"

namespace tilesim {
namespace {

/// A study of two points, and mocks of Slurm's programs that note their arguments. The mock of
/// sbatch runs no task, and is a child of the sweep, which it can signal as $PPID.
struct WithMockSlurm : WithProduct {
  WithMockSlurm() {
    mock("sbatch", "echo 4711");
    mock("scancel", "");
    mock("squeue", "");
  }

  void mock(const std::string& program, const std::string& body) const {
    const std::string script = "#!/bin/sh\nPATH=/usr/bin:/bin\necho \"$@\" >> '" +
                               scratch.path(program + ".calls") + "'\n" + body + "\n";
    std::filesystem::permissions(scratch.write("bin/" + program, script),
                                 std::filesystem::perms::owner_all);
  }

  std::string calls_of(const std::string& program) const {
    const std::string path = scratch.path(program + ".calls");
    return std::filesystem::exists(path) ? read_file(path) : "";
  }

  /// In a process of its own, which finds no program but the mocks.
  Reply sweep_on_slurm(Strings options = {}, sighandler_t on_hang_up = SIG_DFL) const {
    options.emplace_back("--slurm");
    Processes processes;
    processes.start(0, [&] {
      setenv("PATH", scratch.path("bin").c_str(), 1);
      std::signal(SIGHUP, on_hang_up);
      const Reply reply = sweep("sweep: {params.n: [1, 2]}", options);
      scratch.write("errors", reply.errors);
      _exit(reply.code);
    });
    std::vector<Processes::ExitStatus> endings;
    while (endings.empty()) {
      endings = processes.wait();
    }
    return {endings.front().exit_code.value(), "", read_file(scratch.path("errors"))};
  }
};

}  // namespace

TEST_CASE_METHOD(WithProduct, "Paths stay words in a Slurm script", "[study]") {
  const std::string script = slurm_script(read_study(study("")), "/it's $(here)", 3);
  CHECK_THAT(script, Contains(R"(--out '/it'\''s $(here)')") && Contains("TASK_ID/3\""));
}

TEST_CASE_METHOD(WithMockSlurm, "Ctrl-C or a hang-up cancels the job on its own cluster",
                 "[study]") {
  const std::string signal = GENERATE("INT", "TERM", "HUP");
  mock("sbatch",
       "echo '12 hours are left'; echo '4711;other'; kill -" + signal + " $PPID; exec sleep 60");
  const Reply reply = sweep_on_slurm();
  CHECK(reply.code == 130);
  CHECK(calls_of("scancel") == "--clusters=other 4711\n");
  CHECK_THAT(reply.errors, Contains("4711 is cancelled"));
}

TEST_CASE_METHOD(WithMockSlurm, "Ctrl-C during the submission still cancels the job", "[study]") {
  mock("sbatch", "kill -INT $PPID; printf 47; sleep 0.6; echo 11; exec sleep 60");
  CHECK(sweep_on_slurm().code == 130);
  CHECK(calls_of("scancel") == "4711\n");
}

TEST_CASE_METHOD(WithMockSlurm, "Under nohup, a hang-up leaves the job alone", "[study]") {
  mock("sbatch", "echo 4711; kill -HUP $PPID");
  CHECK(sweep_on_slurm({}, SIG_IGN).code != 130);
  CHECK(calls_of("scancel").empty());
}

TEST_CASE_METHOD(WithMockSlurm, "If sbatch ends before its tasks, no point is marked as failed",
                 "[study]") {
  mock("sbatch", "echo 4711; " + std::string(GENERATE("kill -KILL $$", "exit 1")));
  mock("squeue", "echo 4711");
  CHECK(sweep_on_slurm().code == 130);
  CHECK(calls_of("scancel") == "4711\n");
  CHECK_FALSE(std::filesystem::exists(out + "/points/0/point.json"));
}

TEST_CASE_METHOD(WithMockSlurm, "A job that cannot be cancelled is named, and not submitted twice",
                 "[study]") {
  mock("sbatch", "echo '4711;other'; kill -KILL $$");
  mock("squeue", "echo 4711");
  mock("scancel", "exit 1");
  CHECK_THAT(sweep_on_slurm().errors, Contains("'scancel --clusters=other 4711'"));

  const Reply again = sweep_on_slurm();
  CHECK(again.code == 2);
  CHECK_THAT(again.errors, Contains("4711") && Contains("still queued"));
  CHECK(std::ranges::count(calls_of("sbatch"), '\n') == 1);
  CHECK(std::ranges::count(calls_of("scancel"), '\n') == 1);
}

TEST_CASE_METHOD(WithMockSlurm, "A refused submission gives sbatch's own reason", "[study]") {
  mock("sbatch", "echo 'sbatch: error: Invalid job array specification' >&2; exit 1");
  const Reply refused = sweep_on_slurm();
  CHECK(refused.code == 2);
  CHECK_THAT(refused.errors, Contains("Invalid job array specification") && Contains("--jobs") &&
                                 !Contains("login node"));

  std::filesystem::remove(scratch.path("bin/sbatch"));
  CHECK_THAT(sweep_on_slurm().errors, Contains("cannot run sbatch") && Contains("login node"));
  CHECK(calls_of("scancel").empty());
}

TEST_CASE_METHOD(WithMockSlurm, "Options reach sbatch, unless they would break the array",
                 "[study]") {
  CHECK(sweep_on_slurm({"--sbatch=--array=0-9"}).code == 2);
  CHECK(sweep_on_slurm({"--sbatch=other.sh"}).code == 2);
  CHECK(calls_of("sbatch").empty());
  sweep_on_slurm({"--sbatch=--cpus-per-task=4", "--sbatch=--mem=8G"});
  CHECK_THAT(calls_of("sbatch"), Catch::EndsWith(" --cpus-per-task=4 --mem=8G job.sh\n"));
}

TEST_CASE_METHOD(WithMockSlurm, "A backslash in the folder is refused before submitting",
                 "[study]") {
  out += "\\1";
  const Reply reply = sweep_on_slurm();
  CHECK(reply.code == 2);
  CHECK_THAT(reply.errors, Contains("backslash"));
  CHECK(calls_of("sbatch").empty());
}

TEST_CASE_METHOD(WithMockSlurm, "Only a log that this array wrote is named", "[study]") {
  scratch.write("out/slurm/1.log", "of an earlier array");
  mock("sbatch", "echo '4711;other'; echo 'out of time' > 0.log; exit 1");
  mock("squeue", "echo 'CLUSTER: other'");
  CHECK(sweep_on_slurm().code == 1);
  CHECK_THAT(column("reason")[0], Contains("slurm/0.log"));
  CHECK_THAT(column("reason")[1], Contains("before it started") && !Contains("1.log"));
  CHECK(calls_of("scancel").empty());
}

TEST_CASE_METHOD(WithMockSlurm, "If sbatch names no job, the user is sent to squeue", "[study]") {
  mock("sbatch", GENERATE("exit 0", "echo 'sbatch: error: Socket timed out' >&2; exit 1"));
  CHECK_THAT(sweep_on_slurm().errors, Contains("squeue") && !Contains("submitted nothing"));
}

TEST_CASE_METHOD(WithMockSlurm, "A job that sbatch names in a sentence is followed", "[study]") {
  mock("sbatch", "echo 'Submitted batch job 4711 on cluster other'; exit 1");
  mock("squeue", "echo 4711");
  CHECK(sweep_on_slurm().code == 130);
  CHECK(calls_of("scancel") == "--clusters=other 4711\n");
}

TEST_CASE_METHOD(WithMockSlurm, "Options that would hide the job are refused in any spelling",
                 "[study]") {
  const std::string option =
      GENERATE("--quiet", "--qui", "-Q", "-vQ", "--arr=0-0", "--out=x", "-Ha0", "--wr=x");
  CHECK(sweep_on_slurm({"--sbatch=" + option}).code == 2);
  CHECK(calls_of("sbatch").empty());
  sweep_on_slurm({"--sbatch=--qos=high", "--sbatch=-Ame", "--sbatch=-pQ"});
  CHECK_THAT(calls_of("sbatch"), Contains("--qos=high -Ame -pQ"));
}

}  // namespace tilesim
