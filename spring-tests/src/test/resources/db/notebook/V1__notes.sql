create role tenant;
create table note (
  words varchar(255) primary key,
  owner text not null default current_setting('app.tenant')
);
alter table note enable row level security;
create policy own on note using (owner = current_setting('app.tenant'));
grant all on note to tenant;
