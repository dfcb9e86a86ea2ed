create table stall (name varchar(255) primary key);
create table stall_goods (stall_name varchar(255) not null references stall, goods varchar(255));
